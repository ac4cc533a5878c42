// From the frame's pixels to the grid's.
#pragma once

#include <numeric>

#include "merge/surface.hpp"

namespace rgbdseg::merge {

// Averages blocks of the frame into one row of the grid. `kStride` is 0 unless known when compiling.
template <int kStride>
class RowShrinker {
 public:
  RowShrinker(const Frame& frame, Image<const uint8_t> mask, const Surface& surface)
      : frame_(frame),
        mask_(mask),
        surface_(surface),
        padded_(surface.width * stride()),
        sums_(3 * static_cast<size_t>(padded_)),
        depths_(2 * static_cast<size_t>(padded_)),
        counts_(surface.width) {}

  // Masked pixels are black, so a sum over the block is a sum over its unmasked pixels.
  void shrink_color(int y, float* light, float* red, float* yellow) const {
    const int s = stride(), width = frame_.color.width, columns = surface_.width;
    const float* counts = count_unmasked(y);
    Sum *reds = sums_.data(), *greens = reds + padded_, *blues = greens + padded_;
    std::fill(sums_.begin(), sums_.end(), 0);
    for (int row = y * s; row < last_row(y); ++row) {
      const Rgb* color = frame_.color.row(row);
      RGBDSEG_SIMD
      for (int x = 0; x < width; ++x) reds[x] += color[x].r, greens[x] += color[x].g, blues[x] += color[x].b;
    }
    RGBDSEG_SIMD
    for (int x = 0; x < columns; ++x) {
      Sum r = 0, g = 0, b = 0;
      for (int i = 0; i < s; ++i) r += reds[x * s + i], g += greens[x * s + i], b += blues[x * s + i];
      const float share = 1 / greater(counts[x], 1);
      const Float3 color = opponent(r * share, g * share, b * share);
      light[x] = color.x, red[x] = color.y, yellow[x] = color.z;
    }
  }

  // The mean of the block's middle 2×2, on the side of a jump that has most of them.
  void shrink_depth(int y, float* inverse_depth) const {
    const int s = stride(), width = frame_.depth.width, columns = surface_.width;
    const int first = (s - 1) / 2, step = s > 1;
    const float median = surface_.median_depth;
    float *upper = depths_.data(), *lower = upper + padded_;
    for (const int i : {0, 1}) {
      const float* depth = frame_.depth.row(std::min(y * s + first + i * step, frame_.depth.height - 1));
      float* values = i ? lower : upper;
      RGBDSEG_SIMD
      for (int x = 0; x < width; ++x) values[x] = to_inverse_depth(depth[x], median);
      std::fill(values + width, values + padded_, values[width - 1]);
    }
    const float* counts = count_unmasked(y);
    RGBDSEG_SIMD
    for (int x = 0; x < columns; ++x) {
      const int at = x * s + first;
      const float a = upper[at], b = upper[at + step], c = lower[at], d = lower[at + step];
      const float second = greater(lesser(greater(a, b), greater(c, d)), greater(lesser(a, b), lesser(c, d)));
      const float chosen = second > 0 ? second : greater(greater(a, b), greater(c, d));
      const auto weight = [&](float value) {
        return std::abs(value - chosen) <= 0.015f * chosen ? 1.f : 0.f;
      };
      const float wa = weight(a), wb = weight(b), wc = weight(c), wd = weight(d);
      const float mean = (a * wa + b * wb + c * wc + d * wd) / (wa + wb + wc + wd);
      inverse_depth[x] = counts[x] > 0 ? mean : kOutside;
    }
  }

 private:
  using Sum = std::conditional_t<kStride == 0, int32_t, uint16_t>;

  int stride() const { return kStride ? kStride : surface_.stride; }
  int last_row(int y) const { return std::min((y + 1) * stride(), mask_.height); }

  // The unmasked pixels of each block.
  const float* count_unmasked(int y) const {
    const int s = stride(), width = mask_.width, columns = surface_.width, rows = last_row(y) - y * s;
    float* counts = counts_.data();
    if (is_unmasked(mask_, y * s, last_row(y))) {
      std::fill_n(counts, columns, static_cast<float>(rows * s));
      counts[columns - 1] = static_cast<float>(rows * (s - (padded_ - width)));
      return counts;
    }
    Sum* sums = sums_.data();
    std::fill_n(sums, padded_, 0);
    for (int row = y * s; row < last_row(y); ++row) {
      const uint8_t* inside = mask_.row(row);
      RGBDSEG_SIMD
      for (int x = 0; x < width; ++x) sums[x] += inside[x] != 0;
    }
    for (int x = 0; x < columns; ++x)
      counts[x] = static_cast<float>(std::accumulate(sums + x * s, sums + (x + 1) * s, 0));
    return counts;
  }

  const Frame& frame_;
  Image<const uint8_t> mask_;
  const Surface& surface_;
  int padded_;
  Buffer<Sum> sums_;
  Buffer<float> depths_, counts_;
};

// Calls work(shrinker, y) for each row of the grid.
template <class Work>
void for_grid_rows(const Frame& frame, Image<const uint8_t> mask, const Surface& surface, ThreadPool& pool,
                   const Work& work) {
  const auto run = [&](auto known_stride) {
    pool.for_ranges(surface.height, kRowsPerTask, [&](int begin, int end) {
      const RowShrinker<decltype(known_stride)::value> shrinker(frame, mask, surface);
      for (int y = begin; y < end; ++y) work(shrinker, y);
    });
  };
  if (surface.stride == 1) return run(std::integral_constant<int, 1>());
  if (surface.stride == 2) return run(std::integral_constant<int, 2>());
  run(std::integral_constant<int, 0>());
}

}  // namespace rgbdseg::merge
