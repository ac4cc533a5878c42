#include "game/color_graph.hpp"

#include <vector>

#include "grid/math.hpp"
#include "grid/union_find.hpp"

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
    return static_cast<uint16_t>((mask[i] != 0) & (mask[j] != 0) ? key : kNoStep);
  });
}

int segment_graph(const Buffer<uint16_t>& keys, float k, int min_size, Image<int32_t> segments,
                  ThreadPool& pool) {
  struct Segment {
    int32_t size;
    float limit;  // its heaviest step plus k over its size
  };
  Buffer<int32_t> steps = sorted_steps(keys);
  UnionFind sets(segments.size());
  const Buffer<Segment> of_root(segments.size(), {1, k * kKeysPerLevel});
  size_t refused = 0;
  visit_steps(steps, pool, [&](int step) {
    const int a = sets.find(step_start(step)), b = sets.find(step_end(step, segments.width));
    if (a == b) return;
    const float weight = keys[step];
    if (weight > lesser(of_root[a].limit, of_root[b].limit)) return void(steps[refused++] = step);
    const int size = of_root[a].size + of_root[b].size;
    of_root[sets.unite_roots(a, b)] = {size, weight + k * kKeysPerLevel / size};
  });
  steps.shrink(refused);
  visit_steps(steps, pool, [&](int step) {
    const int a = sets.find(step_start(step)), b = sets.find(step_end(step, segments.width));
    const int size_a = of_root[a].size, size_b = of_root[b].size;
    if (a != b && std::min(size_a, size_b) < min_size) of_root[sets.unite_roots(a, b)].size = size_a + size_b;
  });
  return sets.number(segments.data);
}

}  // namespace rgbdseg::game
