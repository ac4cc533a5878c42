#include "game/game.hpp"

#include "game/color_graph.hpp"
#include "game/depth_split.hpp"
#include "game/payoff.hpp"
#include "grid/labels.hpp"

namespace rgbdseg::game {
namespace {

// The landscape on which drops are measured.
struct Terrain {
  Terrain(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, ThreadPool& pool)
      : depth(mask.width, mask.height) {
    smooth_depth(frame.depth, mask, settings.depth_radius, depth, pool);
    keys = drop_keys(depth, pool);
  }
  void grow_tree(ThreadPool& pool) { tree = SpanningTree(std::exchange(keys, {}), depth.width, pool); }
  std::vector<float> payoff(const Frame& frame, const Settings& settings, Image<const int32_t> macropixels,
                            int count) const {
    return payoff_matrix(find_players(frame.color, depth, macropixels, count), tree, depth, frame.camera,
                         settings.sigma_c, settings.sigma_z);
  }

  Raster<float> depth;
  Buffer<uint16_t> keys;
  SpanningTree tree;
};

// The colour graph and the terrain's tree are each one long serial pass, so they run side by side.
int macropixels_beside(Terrain* terrain, const Frame& frame, Image<const uint8_t> mask, const Settings& s,
                       Image<int32_t> labels, ThreadPool& pool) {
  const Buffer<uint16_t> keys = color_keys(frame.color, mask, s.smoothing, pool);
  int count = 0;
  pool.for_each(terrain ? 2 : 1, [&](int part) {
    if (part == 1) return terrain->grow_tree(pool);
    count = segment_graph(keys, s.k, s.min_size, labels, pool);
  });
  return split_by_depth(frame, mask, s.depth_variance, s.min_size, s.max_macropixels, labels, count, pool);
}

}  // namespace

void find_macropixels(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                      Image<int32_t> labels, ThreadPool& pool) {
  macropixels_beside(nullptr, frame, mask, settings, labels, pool);
}

std::vector<float> find_payoff(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                               Image<const int32_t> macropixels, int count, ThreadPool& pool) {
  Terrain terrain(frame, mask, settings, pool);
  terrain.grow_tree(pool);
  return terrain.payoff(frame, settings, macropixels, count);
}

void segment(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, Image<int32_t> labels,
             ThreadPool& pool) {
  Terrain terrain(frame, mask, settings, pool);
  const int count = macropixels_beside(&terrain, frame, mask, settings, labels, pool);
  const std::vector<float> payoff = terrain.payoff(frame, settings, labels, count);
  const Clusters clusters = peel_clusters(payoff.data(), count, settings.dynamics, pool);
  std::vector<int32_t> segment_of{0};
  for (const int32_t cluster : clusters.cluster) segment_of.push_back(cluster + 1);
  relabel(labels, segment_of.data(), labels, pool);
}

}  // namespace rgbdseg::game
