#include "tracking/sightings.hpp"

#include <algorithm>
#include <cmath>

namespace rgbdseg::tracking {
namespace {

// Each sample stands for an equal share of an object's pixels. Even steps would line up in a rectangle.
int rank_of(int sample, int area) {
  const double jitter = sample * 0.6180339887;
  return static_cast<int>((sample + jitter - static_cast<int>(jitter)) * area / kSamples);
}

}  // namespace

Sightings sight(Image<const Rgb> color, Image<const float> depth, Image<int32_t> grid, int step,
                const std::vector<uint8_t>& is_object, size_t most) {
  std::vector<int> areas(is_object.size()), row_of(is_object.size(), -1);
  for (int i = 0; i < grid.size(); ++i) ++areas[grid[i]];
  Sightings found;
  std::vector<int32_t>& labels = found.labels;
  for (size_t label = 0; label < areas.size(); ++label) {
    if (is_object[label] && areas[label]) labels.push_back(static_cast<int32_t>(label));
  }
  std::stable_sort(labels.begin(), labels.end(), [&](int a, int b) { return areas[a] > areas[b]; });
  labels.resize(std::min(labels.size(), most));
  for (size_t row = 0; row < labels.size(); ++row) row_of[labels[row]] = static_cast<int>(row);

  found.summaries.resize(labels.size()), found.offsets.resize(labels.size());
  std::vector<int> measured(labels.size()), sampled(labels.size());
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const int area = areas[grid(x, y)], row = grid(x, y) = row_of[grid(x, y)];
      if (row < 0) continue;
      Summary& sum = found.summaries[row];
      for (int& next = sampled[row]; next < kSamples && rank_of(next, area) <= sum.area; ++next)
        found.offsets[row][next] = {1.0 * x, 1.0 * y};
      const Rgb rgb = color(x * step, y * step);
      sum.area += 1, sum.x += x, sum.y += y, sum.red += rgb.r, sum.green += rgb.g, sum.blue += rgb.b;
      if (const float z = depth(x * step, y * step); z > 0) sum.log_depth += std::log(z), ++measured[row];
    }
  }
  for (size_t row = 0; row < labels.size(); ++row) {
    Summary& mean = found.summaries[row];
    for (double* value : {&mean.x, &mean.y, &mean.red, &mean.green, &mean.blue}) *value /= mean.area;
    mean.log_depth = measured[row] ? mean.log_depth / measured[row] : std::nan("");
    for (auto& [x, y] : found.offsets[row]) x -= mean.x, y -= mean.y;
  }
  return found;
}

}  // namespace rgbdseg::tracking
