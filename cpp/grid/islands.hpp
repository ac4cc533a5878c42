// Removing specks from a label image.
#pragma once

#include <vector>

#include "grid/thread_pool.hpp"

namespace rgbdseg {

// Each 8-connected piece with fewer than `least` pixels takes the label of a larger piece beside it, if there
// is one. Label 0 neither gives nor takes. Returns whether each of the `count` labels is still in use.
std::vector<uint8_t> remove_islands(Image<int32_t> labels, int count, int least, ThreadPool& pool);

}  // namespace rgbdseg
