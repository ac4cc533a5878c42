#include "merge/surface.hpp"

#include <cstring>
#include <vector>

#include "grid/depth.hpp"

namespace rgbdseg::merge {
namespace {

int choose_stride(int width, int height, int working_pixels) {
  int stride =
      std::max(1, static_cast<int>(std::sqrt(static_cast<double>(width) * height / working_pixels) + 0.5));
  // A ribbon of an image would be mostly margin.
  while ((width / stride + 64.0) * (height / stride + 8.0) > 4.0 * working_pixels + 4096) ++stride;
  return stride;
}

// Lenses are kept to a range in which single precision holds.
Pinhole grid_camera(Pinhole camera, int stride, int width, int height) {
  const float size = static_cast<float>(std::max(width, height)), shift = (stride - 1) / 2.f;
  const auto focal = [&](float value) { return clamp(value / stride, size / 50, size * 1000); };
  const auto centre = [&](float value) { return clamp((value - shift) / stride, -100 * size, 100 * size); };
  return {focal(camera.fx), focal(camera.fy), centre(camera.cx), centre(camera.cy)};
}

// Averages blocks of the frame into one row of the grid. `kStride` is 0 unless known when compiling.
template <int kStride>
class RowShrinker {
 public:
  RowShrinker(const Frame& frame, Image<const uint8_t> mask, const Surface& surface)
      : frame_(frame),
        mask_(mask),
        surface_(surface),
        padded_(surface.width * stride()),
        sums_(4 * static_cast<size_t>(padded_)),
        depths_(2 * static_cast<size_t>(padded_)) {}

  void shrink(int y, float* inverse_depth) const {
    shrink_depth(y, inverse_depth);
    shrink_color(y, inverse_depth);
  }

 private:
  int stride() const { return kStride ? kStride : surface_.stride; }

  // Masked pixels are black, so a sum over the block is a sum over its unmasked pixels.
  void shrink_color(int y, float* inverse_depth) const {
    const int s = stride(), width = frame_.color.width, columns = surface_.width;
    int32_t *sums = sums_.data(), *counts = sums + 3 * padded_;
    std::fill(sums_.begin(), sums_.end(), 0);
    for (int row = y * s; row < std::min(y * s + s, frame_.color.height); ++row) {
      const uint8_t *bytes = &frame_.color.row(row)->r, *inside = mask_.row(row);
      RGBDSEG_SIMD
      for (int i = 0; i < 3 * width; ++i) sums[i] += bytes[i];
      RGBDSEG_SIMD
      for (int i = 0; i < width; ++i) counts[i] += inside[i] != 0;
    }
    float *light = surface_.light.row(y), *red = surface_.red.row(y), *yellow = surface_.yellow.row(y);
    RGBDSEG_SIMD
    for (int x = 0; x < columns; ++x) {
      int r = 0, g = 0, b = 0, count = 0;
      for (int i = 0; i < s; ++i) {
        const int at = x * s + i;
        r += sums[3 * at], g += sums[3 * at + 1], b += sums[3 * at + 2], count += counts[at];
      }
      const float share = 1 / greater(static_cast<float>(count), 1);
      const Float3 color = opponent(r * share, g * share, b * share);
      light[x] = color.x, red[x] = color.y, yellow[x] = color.z;
      inverse_depth[x] = count > 0 ? inverse_depth[x] : kOutside;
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
      inverse_depth[x] = (a * wa + b * wb + c * wc + d * wd) / (wa + wb + wc + wd);
    }
  }

  const Frame& frame_;
  Image<const uint8_t> mask_;
  const Surface& surface_;
  int padded_;
  Buffer<int32_t> sums_;
  Buffer<float> depths_;
};

// A hole between two close values takes their mean, which makes sparse depth dense.
void fill_small_holes(const Plane<float>& sparse, int y, float* dense) {
  const float* row = sparse.row(y);
  const int pitch = sparse.pitch, width = sparse.width;
  RGBDSEG_SIMD
  for (int x = 0; x < width; ++x) {
    float sum = 0, count = 1e-30f;
    RGBDSEG_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int offset = i == 3 ? 1 : pitch + i - 1;
      const float a = row[x + offset], b = row[x - offset];
      const bool close = std::abs(a - b) < 0.03f * a;
      sum += close ? a + b : 0.f;
      count += close ? 2.f : 0.f;
    }
    const float mean = sum / count;
    dense[x] = row[x] == 0 ? mean : row[x];
  }
}

void fill_shadows(const float* inverse_depth, int width, float* behind) {
  std::copy_n(inverse_depth, width, behind);
  for (int x = 0; x < width; ++x) {
    if (inverse_depth[x] != 0) continue;
    const int start = x;
    while (inverse_depth[x] == 0) ++x;  // ends in the margin at the latest
    if (x - start <= kWidestShadow)
      std::fill(behind + start, behind + x, greater(lesser(inverse_depth[start - 1], inverse_depth[x]), 0));
  }
}

}  // namespace

Surface make_surface(const Frame& frame, Image<const uint8_t> mask, int working_pixels, ThreadPool& pool) {
  Surface s;
  s.stride = choose_stride(frame.color.width, frame.color.height, working_pixels);
  s.width = ceil_div(frame.color.width, s.stride), s.height = ceil_div(frame.color.height, s.stride);
  s.extent_x = static_cast<float>(frame.color.width) / s.stride,
  s.extent_y = static_cast<float>(frame.color.height) / s.stride;
  s.camera = grid_camera(frame.camera, s.stride, s.width, s.height);
  s.median_depth = median_depth(frame.depth);
  s.has_depth = s.median_depth > 0;
  if (!s.has_depth) s.median_depth = 1;
  for (auto* plane : {&s.light, &s.red, &s.yellow, &s.inverse_depth, &s.behind}) *plane = {s.width, s.height};
  s.normals = {s.width, s.height};

  const Plane<float>& sparse = s.behind;
  const auto shrink_all = [&](auto known_stride) {
    pool.for_ranges(s.height, kRowsPerTask, [&](int begin, int end) {
      const RowShrinker<decltype(known_stride)::value> shrinker(frame, mask, s);
      for (int y = begin; y < end; ++y) {
        shrinker.shrink(y, sparse.row(y));
        sparse.fill_margin(y, kOutside);
        for (const auto* plane : {&s.light, &s.red, &s.yellow}) plane->extend_margin(y);
      }
    });
  };
  s.stride == 2 ? shrink_all(std::integral_constant<int, 2>()) : shrink_all(std::integral_constant<int, 0>());

  pool.for_ranges(s.height, kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      fill_small_holes(sparse, y, s.inverse_depth.row(y));
      s.inverse_depth.fill_margin(y, kOutside);
    }
  });
  pool.for_each(3, [&](int i) {
    if (i == 0) s.noise = clamp(estimate_noise(s.inverse_depth, 2), kLeastNoise, kMostNoise);
    if (i == 1) s.waviness = clamp(estimate_noise(s.inverse_depth, 7), kLeastNoise, kMostNoise);
    if (i == 2) s.color_noise = estimate_noise(s.light, 1);
  });
  pool.for_each(ceil_div(s.height, kRowsPerTask), [&](int band) {
    const int begin = band * kRowsPerTask, end = std::min(s.height, begin + kRowsPerTask);
    fit_normals(s.inverse_depth, s.camera, s.noise, begin, end, s.normals);
    for (int y = begin; y < end; ++y) fill_shadows(s.inverse_depth.row(y), s.width, s.behind.row(y));
  });
  return s;
}

}  // namespace rgbdseg::merge
