// Felzenszwalb and Huttenlocher's graph segmentation, on the 4-connected grid.
#pragma once

#include "game/steps.hpp"

namespace rgbdseg::game {

// Colour distances after a Gaussian blur, in 1/32 of a level. Masked pixels have no steps.
Buffer<uint16_t> color_keys(Image<const Rgb> color, Image<const uint8_t> mask, float smoothing,
                            ThreadPool& pool);

// Numbers the segments from 0 and returns their count. It runs on one thread, and only polls the pool.
int segment_graph(const Buffer<uint16_t>& keys, float k, int min_size, Image<int32_t> segments,
                  ThreadPool& pool);

}  // namespace rgbdseg::game
