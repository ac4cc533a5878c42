#include "tracking/runs.hpp"

#include <algorithm>

#include "grid/dispatch.hpp"

namespace rgbdseg::tracking {

void find_runs(Image<const int32_t> labels, std::vector<Run>& runs) {
  constexpr int kStride = 16;
  runs.clear();
  vectorized([&] {
    for (int y = 0; y < labels.height; ++y) {
      const int32_t* row = labels.row(y);
      for (int begin = 0, end = 0; begin < labels.width; begin = end) {
        const int32_t label = row[begin];
        for (; end + kStride <= labels.width; end += kStride) {
          int32_t differs = 0;
          for (int i = 0; i < kStride; ++i) differs |= row[end + i] ^ label;
          if (differs) break;
        }
        while (end < labels.width && row[end] == label) ++end;
        runs.push_back({y, begin, end, label});
      }
    }
  });
}

void fill(Image<int32_t> image, const Run& run, int32_t value) {
  std::fill(image.row(run.y) + run.begin, image.row(run.y) + run.end, value);
}

}  // namespace rgbdseg::tracking
