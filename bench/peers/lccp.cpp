// PCL's supervoxels and LCCP behind a C function, so that Python can time them from arrays to labels.

#include <pcl/console/print.h>
#include <pcl/point_types.h>
#include <pcl/segmentation/lccp_segmentation.h>
#include <pcl/segmentation/supervoxel_clustering.h>

#include <cstdint>
#include <map>
#include <vector>

namespace {

using Point = pcl::PointXYZRGBA;

constexpr float smoothness_threshold = 0.1f;  // as in PCL's own LCCP example

}  // namespace

// Mirrors the fields of `Lccp` in lccp.py.
struct Settings {
  float voxel, seed, color_weight, space_weight, normal_weight, tolerance;
  std::int32_t sanity, smoothness, k_factor, min_segment, camera_transform;
};

// `labels` must start as zeros, and stays 0 where depth is missing. `intrinsics` is fx, fy, cx, cy.
extern "C" void lccp_segment(const std::uint8_t* color, const float* depth, int height, int width,
                             const float* intrinsics, const Settings* settings, std::int32_t* labels) {
  pcl::console::setVerbosityLevel(pcl::console::L_ERROR);
  const float fx = intrinsics[0], fy = intrinsics[1], cx = intrinsics[2], cy = intrinsics[3];
  const auto cloud = pcl::make_shared<pcl::PointCloud<Point>>();
  std::vector<int> pixels;
  cloud->reserve(height * width);
  pixels.reserve(height * width);
  for (int y = 0, i = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, ++i) {
      const float z = depth[i];
      if (!(z > 0)) continue;
      const std::uint8_t* rgb = color + 3 * i;
      cloud->emplace_back((x - cx) / fx * z, (y - cy) / fy * z, z, rgb[0], rgb[1], rgb[2], 255);
      pixels.push_back(i);
    }
  }
  if (pixels.empty()) return;

  pcl::SupervoxelClustering<Point> clustering(settings->voxel, settings->seed);
  clustering.setUseSingleCameraTransform(settings->camera_transform);
  clustering.setInputCloud(cloud);
  clustering.setColorImportance(settings->color_weight);
  clustering.setSpatialImportance(settings->space_weight);
  clustering.setNormalImportance(settings->normal_weight);
  std::map<std::uint32_t, pcl::Supervoxel<Point>::Ptr> supervoxels;
  clustering.extract(supervoxels);
  if (supervoxels.empty()) return;
  std::multimap<std::uint32_t, std::uint32_t> adjacency;
  clustering.getSupervoxelAdjacency(adjacency);

  pcl::LCCPSegmentation<Point> lccp;
  lccp.setConcavityToleranceThreshold(settings->tolerance);
  lccp.setSanityCheck(settings->sanity);
  lccp.setSmoothnessCheck(settings->smoothness, settings->voxel, settings->seed, smoothness_threshold);
  lccp.setKFactor(settings->k_factor);
  lccp.setMinSegmentSize(settings->min_segment);
  lccp.setInputSupervoxels(supervoxels, adjacency);
  lccp.segment();

  const auto labelled = clustering.getLabeledCloud();
  lccp.relabelCloud(*labelled);
  for (std::size_t k = 0; k < pixels.size(); ++k) labels[pixels[k]] = (*labelled)[k].label;
}
