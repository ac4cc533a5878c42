#include "tracking/runs.hpp"

#include <algorithm>

#include "grid/dispatch.hpp"

namespace rgbdseg::tracking {

void find_runs(Image<const int32_t> labels, std::vector<Run>& runs) {
  runs.clear();
  vectorized([&] {
    for (int y = 0; y < labels.height; ++y) append_runs(labels.row(y), y, labels.width, runs);
  });
}

void fill(Image<int32_t> image, const Run& run, int32_t value) {
  std::fill(image.row(run.y) + run.begin, image.row(run.y) + run.end, value);
}

}  // namespace rgbdseg::tracking
