// From colour segments to macropixels (section 2.1).
#pragma once

#include "grid/thread_pool.hpp"

namespace rgbdseg::game {

// Splits each of the `count` segments by 2-means on depth until no part's variance exceeds `variance`.
// The connected parts become macropixels, except that those under `min_size` pixels, or beyond the
// `most` largest, are absorbed. They are numbered from 1, with 0 outside the mask. Returns their count.
int split_by_depth(const Frame& frame, Image<const uint8_t> mask, float variance, int min_size, int most,
                   Image<const int32_t> segments, int count, Image<int32_t> macropixels, ThreadPool& pool);

}  // namespace rgbdseg::game
