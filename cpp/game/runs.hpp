// The runs of a label image, grouped by label.
#pragma once

#include "grid/parallel_sort.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::game {

// For labels in [0, count), in the order of the pixels.
inline Sorted<Run> runs_by_label(Image<const int32_t> labels, int count, ThreadPool& pool) {
  const auto list = [&](int top, int bottom, std::vector<Run>& runs) {
    for (int y = top; y < bottom; ++y) append_runs(labels.row(y), y, labels.width, runs);
  };
  return list_and_sort<Run>(labels.height, list, count, [](const Run& run) { return run.label; }, pool);
}

}  // namespace rgbdseg::game
