// The runs of a label image, grouped by label.
#pragma once

#include "grid/parallel_sort.hpp"
#include "grid/row_runs.hpp"
#include "grid/sieve.hpp"

namespace rgbdseg::game {

// For labels in [0, count), in the order of the pixels. Unlike append_runs, this is made for short runs.
inline Sorted<Run> runs_by_label(Image<const int32_t> labels, int count, ThreadPool& pool) {
  const auto list = [&](int top, int bottom, std::vector<Run>& runs) {
    const Sieve sieve(labels.width);
    for (int y = top; y < bottom; ++y) {
      const int32_t* row = labels.row(y);
      const ArrayView ends = sieve(1, labels.width, [=](int x) { return row[x] != row[x - 1]; });
      runs.resize(runs.size() + ends.size + 1);
      Run* run = &runs.back() - ends.size;
      int begin = 0;
      for (const int end : ends) *run++ = {y, begin, end, row[begin]}, begin = end;
      *run = {y, begin, labels.width, row[begin]};
    }
  };
  return list_and_sort<Run>(labels.height, list, count, [](const Run& run) { return run.label; }, pool);
}

}  // namespace rgbdseg::game
