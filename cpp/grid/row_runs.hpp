// Runs of equal labels along a row. Inline, so that a vectorised caller compiles it for its instruction set.
#pragma once

#include <cstdint>
#include <vector>

namespace rgbdseg {

struct Run {
  int32_t y, begin, end, label;
};

inline void append_runs(const int32_t* row, int y, int width, std::vector<Run>& runs) {
  constexpr int kStride = 16;
  for (int begin = 0, end = 0; begin < width; begin = end) {
    const int32_t label = row[begin];
    for (; end + kStride <= width; end += kStride) {
      int32_t differs = 0;
      for (int i = 0; i < kStride; ++i) differs |= row[end + i] ^ label;
      if (differs) break;
    }
    while (end < width && row[end] == label) ++end;
    runs.push_back({y, begin, end, label});
  }
}

}  // namespace rgbdseg
