"""Open3D's usual table-top recipe: thin the cloud, remove a RANSAC plane, cluster the rest with DBSCAN."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from peers.cloud import points_of
from rgbdseg import Frame
from rgbdseg._base.arrays import Labels


@dataclass(frozen=True)
class PlaneDbscan:
    """Lengths are in metres. The plane is segment 1; DBSCAN's noise and pixels without depth are 0."""

    voxel: float = 0.004
    plane_distance: float = 0.008
    eps: float = 0.01
    min_points: int = 5

    def __call__(self, frame: Frame) -> Labels:
        import open3d

        points, valid = points_of(frame)
        labels = np.zeros(frame.shape, np.int32)
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(np.float64)))
        cloud = cloud.voxel_down_sample(self.voxel)
        if len(cloud.points) < 3:
            return labels
        open3d.utility.random.seed(0)
        plane, inliers = cloud.segment_plane(self.plane_distance, ransac_n=3, num_iterations=300)
        rest = cloud.select_by_index(inliers, invert=True)
        ids = np.ones(len(points), np.int32)
        if rest.has_points():
            clusters = np.asarray(rest.cluster_dbscan(self.eps, self.min_points))
            off_plane = np.abs(points @ plane[:3] + plane[3]) > self.plane_distance
            _, nearest = KDTree(np.asarray(rest.points)).query(points[off_plane])
            ids[off_plane] = np.where(clusters < 0, 0, clusters + 2)[nearest]
        labels[valid] = ids
        return labels
