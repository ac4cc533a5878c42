// A label image as runs of equal pixels, which are few enough to visit several times a frame.
#pragma once

#include <vector>

#include "grid/image.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::tracking {

// Replaces `runs` by those of `labels`, in reading order.
void find_runs(Image<const int32_t> labels, std::vector<Run>& runs);

void fill(Image<int32_t> image, const Run& run, int32_t value);

}  // namespace rgbdseg::tracking
