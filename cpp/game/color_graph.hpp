// Felzenszwalb and Huttenlocher's graph segmentation, on the 4-connected grid.
#pragma once

#include "game/kruskal.hpp"

namespace rgbdseg::game {

// Colour distances after a Gaussian blur, in 1/32 of a level. Masked pixels are alike, and have no steps
// to the others.
Buffer<uint16_t> color_keys(Image<const Rgb> color, Image<const uint8_t> mask, float smoothing,
                            ThreadPool& pool);

// Numbers the segments from 0 and returns their count. It runs on one thread, and only polls the pool.
int segment_graph(Sorted<int32_t> steps, float k, int min_size, Image<int32_t> segments, ThreadPool& pool);

}  // namespace rgbdseg::game
