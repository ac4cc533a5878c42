// Operations on label images.
#pragma once

#include <vector>

#include "grid/thread_pool.hpp"

namespace rgbdseg {

// result = table[labels]. The two images may be the same.
void relabel(Image<const int32_t> labels, const int32_t* table, Image<int32_t> result, ThreadPool& pool);

// Renumbers labels in [0, count) as 1, 2, ... in order of appearance, with 0 outside the mask, and
// returns the old label of each new one (from 1 on).
std::vector<int32_t> number_within_mask(Image<int32_t> labels, int count, Image<const uint8_t> mask);

}  // namespace rgbdseg
