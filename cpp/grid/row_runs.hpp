// Runs of equal labels along a row. Inline, so that a vectorised caller compiles it for its instruction set.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "grid/dispatch.hpp"

namespace rgbdseg {

struct Run {
  int32_t y, begin, end, label;
};

// Calls visit(begin, end) for each run of [0, width). `starts(x)`, asked for x from 1 on, says that one
// starts.
template <class Starts, class Visit>
void for_each_run(int width, const Starts& starts, const Visit& visit) {
  constexpr int kPiece = 512;
  int begin = 0;
  for (int first = 1; first < width; first += kPiece) {
    const int count = std::min(kPiece, width - first);
    char flags[kPiece];
    RGBDSEG_SIMD
    for (int i = 0; i < count; ++i) flags[i] = starts(first + i);
    for (const char* at = flags; (at = static_cast<const char*>(std::memchr(at, 1, flags + count - at)));
         ++at) {
      const int end = first + static_cast<int>(at - flags);
      visit(begin, end);
      begin = end;
    }
  }
  if (width > 0) visit(begin, width);
}

inline void append_runs(const int32_t* row, int y, int width, std::vector<Run>& runs) {
  for_each_run(
      width, [=](int x) { return row[x] != row[x - 1]; },
      [&](int begin, int end) { runs.push_back({y, begin, end, row[begin]}); });
}

}  // namespace rgbdseg
