#include "game/game.hpp"

#include <optional>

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
    tree = SpanningTree(drop_keys(depth, pool), depth.width, pool);
  }

  std::vector<float> payoff(const Frame& frame, const Settings& settings, Image<const int32_t> macropixels,
                            int count, ThreadPool& pool) const {
    return payoff_matrix(find_players(frame.color, depth, macropixels, count, pool), tree, depth,
                         frame.camera, settings.sigma_c, settings.sigma_z, pool);
  }

  Raster<float> depth;
  SpanningTree tree;
};

// The colour graph is one long serial pass, so `other_work` runs beside it.
int macropixels_beside(const std::function<void()>& other_work, const Frame& frame, Image<const uint8_t> mask,
                       const Settings& s, Image<int32_t> labels, ThreadPool& pool) {
  Sorted<int32_t> steps = sorted_steps(color_keys(frame.color, mask, s.smoothing, pool), pool);
  const Raster<int32_t> segments(labels.width, labels.height);
  int count = 0;
  pool.for_each(2, [&](int part) {
    if (part == 1) return other_work();
    count = segment_graph(std::move(steps), s.k, s.min_size, segments, pool);
  });
  return split_by_depth(frame, mask, s.depth_variance, s.min_size, s.max_macropixels, segments, count, labels,
                        pool);
}

}  // namespace

void find_macropixels(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                      Image<int32_t> labels, ThreadPool& pool) {
  macropixels_beside([] {}, frame, mask, settings, labels, pool);
}

std::vector<float> find_payoff(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                               Image<const int32_t> macropixels, int count, ThreadPool& pool) {
  return Terrain(frame, mask, settings, pool).payoff(frame, settings, macropixels, count, pool);
}

void segment(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, Image<int32_t> labels,
             ThreadPool& pool) {
  std::optional<Terrain> terrain;
  const auto survey = [&] {
    ThreadPool alone(1, [&] { pool.poll(); });
    terrain.emplace(frame, mask, settings, alone);
  };
  const int count = macropixels_beside(survey, frame, mask, settings, labels, pool);
  const std::vector<float> payoff = terrain->payoff(frame, settings, labels, count, pool);
  const Clusters clusters = peel_clusters(payoff.data(), count, settings.dynamics, pool);
  std::vector<int32_t> segment_of{0};
  for (const int32_t cluster : clusters.cluster) segment_of.push_back(cluster + 1);
  relabel(labels, segment_of.data(), labels, pool);
}

}  // namespace rgbdseg::game
