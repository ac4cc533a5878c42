// Minimax paths run along the minimum spanning tree, so one pass of Kruskal's serves all pairs of pixels.
#pragma once

#include <vector>

#include "game/minimax.hpp"

namespace rgbdseg::game {

// The largest step of the minimax path between each two of n pixels.
struct LargestSteps {
  std::vector<int32_t> steps;    // under n different ones, besides kUnreachable and kSamePixel
  std::vector<int32_t> of_pair;  // an n×n matrix of places in `steps`

  int32_t operator[](size_t pair) const { return steps[of_pair[pair]]; }
};

class SpanningTree {
 public:
  SpanningTree() = default;
  SpanningTree(const Buffer<uint16_t>& keys, int width, ThreadPool& pool);

  LargestSteps largest_steps(const std::vector<int32_t>& pixels) const;

 private:
  // The set whose root is `child` joined the one of `parent`, by `step`.
  struct Link {
    int32_t child, parent, step;
  };
  int pixels_ = 0;
  Buffer<Link> links_;  // in order
};

}  // namespace rgbdseg::game
