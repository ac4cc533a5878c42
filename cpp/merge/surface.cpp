#include "merge/surface.hpp"

#include "grid/depth.hpp"
#include "grid/row_runs.hpp"
#include "grid/transpose.hpp"
#include "merge/shrinker.hpp"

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
  for_each_run(
      width, [=](int x) { return (inverse_depth[x] == 0) != (inverse_depth[x - 1] == 0); },
      [=](int begin, int end) {
        if (inverse_depth[begin] == 0 && end - begin <= kWidestShadow)
          std::fill(behind + begin, behind + end,
                    greater(lesser(inverse_depth[begin - 1], inverse_depth[end]), 0));
      });
}

// Adds the normals to a row, and brings each pixel's values together.
void assemble_row(const Frame& frame, const Surface& s, int y, const Plane<float>& inverse_depth,
                  const float* light, const float* red, const float* yellow) {
  NormalRun normals{};
  for (int first = 0; first < s.width; first += NormalRun::kLength) {
    const int count = std::min(NormalRun::kLength, s.width - first);
    // Fitting takes long enough to hide the wait for these.
    prefetch(&s.pixels(first, y), count);
    for (int row = (y + 1) * s.stride; row < std::min((y + 2) * s.stride, frame.color.height); ++row)
      prefetch(&frame.color(first * s.stride, row), (count - 1) * s.stride + 1);
    fit_normals(inverse_depth, s.camera, s.noise, first, y, normals);
    const float* fields[] = {light + first, red + first, yellow + first, &inverse_depth(first, y),
                             normals.x,     normals.y,   normals.z,      normals.residual};
    GridPixel* pixels = &s.pixels(first, y);
    // The last few may land in the margin.
    from_lanes<8>(count, [&](int x) { return pixels + x; }, [&](int field) { return fields[field]; });
  }
  s.pixels.extend_margin(y,
                         [](const GridPixel& nearest) { return GridPixel{nearest.color, kOutside, {}, 0}; });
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
  s.pixels = {s.width, s.height}, s.behind = {s.width, s.height};

  const Plane<float>&sparse = s.behind, inverse_depth(s.width, s.height), light(s.width, s.height);
  for_grid_rows(frame, mask, s, pool, [&](const auto& shrinker, int y) {
    shrinker.shrink_depth(y, sparse.row(y));
    sparse.fill_margin(y, kOutside);
  });
  pool.for_ranges(s.height, 2 * kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      fill_small_holes(sparse, y, inverse_depth.row(y));
      inverse_depth.fill_margin(y, kOutside);
    }
  });
  pool.for_each(2, [&](int far) {
    (far ? s.waviness : s.noise) = clamp(estimate_noise(inverse_depth, far ? 7 : 2), kLeastNoise, kMostNoise);
  });
  for_grid_rows(frame, mask, s, pool, [&](const auto& shrinker, int y) {
    const Raster<float> chroma(light.pitch, 2);
    shrinker.shrink_color(y, light.row(y), chroma.row(0), chroma.row(1));
    assemble_row(frame, s, y, inverse_depth, light.row(y), chroma.row(0), chroma.row(1));
    fill_shadows(inverse_depth.row(y), s.width, s.behind.row(y));
  });
  s.color_noise = estimate_noise(light, 1);
  return s;
}

}  // namespace rgbdseg::merge
