// Paths whose largest drop in depth is as small as can be (section 2.2). Pixels without depth are walls.
// Drops are ordered by their leading nine bits, and then by step number. Both algorithms use that
// total order, so they agree on which step is the largest, even where depth is quantised.
#pragma once

#include <vector>

#include "game/steps.hpp"

namespace rgbdseg::game {

constexpr int32_t kSamePixel = -1, kUnreachable = -2;

// The mean over a window of the depths on the same surface. Holes of one or two pixels close.
void smooth_depth(Image<const float> depth, Image<const uint8_t> mask, int radius, Image<float> smoothed,
                  ThreadPool& pool);

Buffer<uint16_t> drop_keys(Image<const float> depth, ThreadPool& pool);

struct Path {
  std::vector<int32_t> pixels;  // empty if there is none
  int32_t largest_step;
};

// The paper's modified Dijkstra. O(N log N) for one pair.
Path minimax_path(const Buffer<uint16_t>& keys, int width, int from, int to, ThreadPool& pool);

// Minimax paths run along the minimum spanning tree, so one pass of Kruskal's serves all pairs.
class SpanningTree {
 public:
  SpanningTree() = default;
  // Runs on one thread, and only polls the pool.
  SpanningTree(const Buffer<uint16_t>& keys, int width, ThreadPool& pool);

  // The largest step between each two of n pixels, as an n×n matrix.
  std::vector<int32_t> largest_steps(const std::vector<int32_t>& pixels) const;

 private:
  // The set whose root is `child` joined the one of `parent`, by `step`.
  struct Link {
    int32_t child, parent, step;
  };
  int pixels_ = 0;
  Buffer<Link> links_;  // in order
};

}  // namespace rgbdseg::game
