#include "geometry/normals.hpp"

#include <numeric>
#include <vector>

#include "grid/dispatch.hpp"
#include "grid/math.hpp"
#include "grid/select.hpp"

namespace rgbdseg {

float estimate_noise(const Plane<float>& values, int lag) {
  std::vector<float> errors;
  errors.reserve(2048);
  const int step = std::max(1, static_cast<int>(std::sqrt(values.width * values.height / 700.f))) | 1;
  for (int y = lag; y < values.height - lag; y += step) {
    for (int x = lag + y % step; x < values.width - lag; x += step) {
      const float* at = &values(x, y);
      for (const int offset : {lag, lag * values.pitch}) {
        if (at[0] > 0 && at[offset] > 0 && at[-offset] > 0)
          errors.push_back(std::abs(at[0] - (at[offset] + at[-offset]) / 2));
      }
    }
  }
  // A trimmed mean, since quantised values often have a median error of zero.
  float* const kept = errors.data() + errors.size() * 3 / 4;
  if (kept == errors.data()) return 0;
  select_nth(errors.data(), kept, errors.data() + errors.size());
  // Whole numbers add to the same sum in any order, and libraries differ in the order they leave.
  int64_t sum = 0;
  for (const float* error = errors.data(); error != kept; ++error)
    sum += static_cast<int64_t>(*error * 0x1p30f);
  return 1.56f * 0x1p-30f * static_cast<float>(sum) / static_cast<float>(kept - errors.data());
}

namespace {

void fit_run(const Plane<float>& inverse_depth, Pinhole camera, float noise, int first, int y, int count,
             NormalRun& normals) {
  const float* centre = &inverse_depth(first, y);
  const int pitch = inverse_depth.pitch;
  float *nx = normals.x, *ny = normals.y, *nz = normals.z, *residual = normals.residual;
  RGBDSEG_SIMD
  for (int x = 0; x < count; ++x) {
    const float own = centre[x];
    const float near_limit = lesser(continuity_limit(own, 1.2f, camera.fx, noise), own / 2);
    const float far_limit = lesser(continuity_limit(own, 2.f, camera.fx, noise), own / 2);
    float n = 1e-6f, sx = 0, sy = 0, sxx = 0, sxy = 0, syy = 0, sd = 0, sxd = 0, syd = 0, sdd = 0;
    RGBDSEG_UNROLL
    for (int dy = -2; dy <= 2; ++dy) {
      float in[5], d[5];
      RGBDSEG_UNROLL
      for (int i = 0; i < 5; ++i) {
        const float difference = centre[x + dy * pitch + i - 2] - own;
        const bool same = std::abs(difference) < (dy * dy <= 1 && i >= 1 && i <= 3 ? near_limit : far_limit);
        in[i] = same ? 1.f : 0.f;
        d[i] = same ? difference : 0.f;
      }
      const float inner = in[1] + in[3], outer = in[0] + in[4];
      const float row_n = inner + outer + in[2], row_x = in[3] - in[1] + 2 * (in[4] - in[0]);
      const float row_d = d[0] + d[1] + d[2] + d[3] + d[4];
      n += row_n, sx += row_x, sxx += inner + 4 * outer, sd += row_d;
      sxd += d[3] - d[1] + 2 * (d[4] - d[0]);
      sdd += d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + d[3] * d[3] + d[4] * d[4];
      if (dy != 0) sy += dy * row_n, syy += dy * dy * row_n, sxy += dy * row_x, syd += dy * row_d;
    }
    const float share = 1 / n, mx = sx * share, my = sy * share, md = sd * share;
    // The ridge term gives a window that is a line, or one pixel, a slope of zero across it.
    const float xx = sxx - sx * mx + 0.1f, yy = syy - sy * my + 0.1f, xy = sxy - sx * my;
    const float xd = sxd - sx * md, yd = syd - sy * md, inverse = 1 / (xx * yy - xy * xy);
    const float gx = (yy * xd - xy * yd) * inverse, gy = (xx * yd - xy * xd) * inverse;
    const float a = gx * camera.fx, b = gy * camera.fy,
                c = own - gx * (first + x - camera.cx) - gy * (y - camera.cy);
    const float scale = (own > 0 ? -1.f : 0.f) / std::sqrt(a * a + b * b + c * c + 1e-20f);
    nx[x] = a * scale, ny[x] = b * scale, nz[x] = c * scale;
    residual[x] = std::sqrt(greater(sdd - sd * md - gx * xd - gy * yd, 0) * share);
  }
}

}  // namespace

void fit_normals(const Plane<float>& inverse_depth, Pinhole camera, float noise, int first, int y,
                 NormalRun& normals) {
  vectorized([&] {
    const float* values = &inverse_depth(first, y);
    const int count = std::min(NormalRun::kLength, inverse_depth.width - first);
    int solid = 0;
    for (int x = 0; x < count; ++x) solid |= values[x] > 0;
    if (!solid) {
      normals = {};
      return;
    }
    fit_run(inverse_depth, camera, noise, first, y, count, normals);
  });
}

}  // namespace rgbdseg
