"""Other people's methods, at the settings that tune.py chose."""

from peers.background import GreenRule, PlaneRule
from peers.base import Peer
from peers.dbscan import PlaneDbscan
from peers.graph import Graph
from peers.lccp import Lccp
from peers.sam import SamGrid

PEERS: dict[str, Peer] = {
    "lccp": Peer(Lccp(voxel=0.004, seed=0.015, tolerance=20), PlaneRule(height=0.004, min_size=1500)),
    "opencv": Peer(
        Graph(sigma=0.01, k=3000, min_size=1000, depth_weight=3000),
        PlaneRule(height=0.004, min_size=1500, trim=True),
    ),
    "open3d": Peer(
        PlaneDbscan(voxel=0.003, plane_distance=0.005, eps=0.008, min_points=3),
        PlaneRule(height=0.002, min_size=1500, trim=True),
    ),
    "opencv-green": Peer(
        Graph(sigma=0.5, k=25, min_size=100, lightness=1), GreenRule(excess=40, min_size=100)
    ),
    # Not from the search: a coarser setting, which carries over better to YCB-Video.
    "lccp-5mm": Peer(Lccp(voxel=0.005, seed=0.015), PlaneRule(height=0.004, min_size=1500)),
    "sam": Peer(SamGrid(), PlaneRule()),  # untuned
}
SLOW_PEERS = frozenset({"sam"})  # many seconds a frame, so they run only when named
