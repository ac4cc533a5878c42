#include "game/color_graph.hpp"

#include <vector>

#include "grid/math.hpp"

namespace rgbdseg::game {
namespace {

constexpr float kKeysPerLevel = 32;

std::vector<float> gaussian(float sigma) {
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<float> weights;
  for (int i = -radius; i <= radius; ++i) weights.push_back(i ? fast_exp(-0.5f * square(i / sigma)) : 1);
  const float total = std::accumulate(weights.begin(), weights.end(), 0.f);
  for (float& weight : weights) weight /= total;
  return weights;
}

// The three channels, one after another.
Buffer<float> blurred(Image<const Rgb> color, float sigma, ThreadPool& pool) {
  const std::vector<float> weights = gaussian(sigma);
  const int taps = static_cast<int>(weights.size()), radius = taps / 2, width = color.width;
  Buffer<float> planes(3 * static_cast<size_t>(color.size()));
  pool.for_ranges(color.height, 16, [&](int begin, int end) {
    const Buffer<float> padded(3 * static_cast<size_t>(width + 2 * radius)),
        across(3 * static_cast<size_t>(width));
    float *column_sums = &padded[3 * radius], *sums = across.data();
    for (int y = begin; y < end; ++y) {
      std::fill_n(column_sums, 3 * width, 0.f);
      std::fill_n(sums, 3 * width, 0.f);
      for (int t = 0; t < taps; ++t) {
        const uint8_t* row = &color.row(std::clamp(y + t - radius, 0, color.height - 1))->r;
        const float weight = weights[t];
        RGBDSEG_SIMD
        for (int i = 0; i < 3 * width; ++i) column_sums[i] += weight * row[i];
      }
      for (int i = 0; i < 3 * radius; ++i)
        column_sums[-1 - i] = column_sums[2 - i], column_sums[3 * width + i] = column_sums[3 * width + i - 3];
      for (int t = 0; t < taps; ++t) {
        const float *shifted = &padded[3 * t], weight = weights[t];
        RGBDSEG_SIMD
        for (int i = 0; i < 3 * width; ++i) sums[i] += weight * shifted[i];
      }
      float *r = &planes[static_cast<size_t>(y) * width], *g = r + color.size(), *b = g + color.size();
      RGBDSEG_SIMD
      for (int x = 0; x < width; ++x) r[x] = sums[3 * x], g[x] = sums[3 * x + 1], b[x] = sums[3 * x + 2];
    }
  });
  return planes;
}

}  // namespace

Buffer<uint16_t> color_keys(Image<const Rgb> color, Image<const uint8_t> mask, float smoothing,
                            ThreadPool& pool) {
  const Buffer<float> planes = blurred(color, smoothing, pool);
  const float *r = planes.data(), *g = r + color.size(), *b = g + color.size();
  return step_keys(color.width, color.height, pool, [=](int i, int j) {
    const float distance = std::sqrt(square(r[i] - r[j]) + square(g[i] - g[j]) + square(b[i] - b[j]));
    const int key = static_cast<int>(distance * kKeysPerLevel + 0.5f);
    const bool inside = mask[i] != 0;
    return static_cast<uint16_t>(inside != (mask[j] != 0) ? kNoStep : inside ? key : 0);
  });
}

int segment_graph(Sorted<int32_t> steps, float k, int min_size, Image<int32_t> segments, ThreadPool& pool) {
  struct Segment {
    int32_t size, heaviest;
  };
  UnionFind sets(segments.size());
  const Buffer<Segment> of_root(segments.size(), {1, 0});
  // A segment refuses a step that outweighs its heaviest by more than k over its size.
  const auto scale = static_cast<int64_t>(k * kKeysPerLevel);
  int32_t* refused = steps.items.data();  // over the steps that are done, and only those of small segments
  int count = 0;
  const auto expect = [segment = of_root.data()](int root) { prefetch(segment + root, 1); };
  for (int key = 0; key < steps.keys(); ++key) {
    const auto refuses = [=](Segment s) { return int64_t{key - s.heaviest} * s.size > scale; };
    const auto join_unless_refused = [&](int step, int a, int b) {
      const Segment first = of_root[a], second = of_root[b];
      if (refuses(first) | refuses(second)) {
        refused[count] = step;
        count += std::min(first.size, second.size) < min_size;
      } else {
        of_root[sets.unite_roots(a, b)] = {first.size + second.size, key};
      }
    };
    visit_steps(steps[key], segments.width, sets, pool, join_unless_refused, expect);
  }
  const auto join_if_small = [&](int, int a, int b) {
    const int size_a = of_root[a].size, size_b = of_root[b].size;
    if (std::min(size_a, size_b) < min_size) of_root[sets.unite_roots(a, b)].size = size_a + size_b;
  };
  visit_steps({refused, count}, segments.width, sets, pool, join_if_small, expect);
  return sets.number(segments.data);
}

}  // namespace rgbdseg::game
