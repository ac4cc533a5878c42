// Paths whose largest drop in depth is as small as can be (section 2.2). Pixels without depth are walls.
// Drops are ordered by their leading nine bits, and then by step number. Dijkstra and the spanning tree
// both use that total order, so they agree on which step is the largest, even where depth is quantised.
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

}  // namespace rgbdseg::game
