#include "geometry/registration.hpp"

#include <limits>
#include <vector>

#include "grid/buffer.hpp"
#include "grid/math.hpp"

namespace rgbdseg {
namespace {

constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
constexpr float kJump = 0.03f;     // of the depth, between neighbours
constexpr float kMostStretch = 4;  // of a pixel's cover, on a steep surface
constexpr int kRowsPerTask = 40;

// Where one row of depth pixels lands, with a missing pixel at each end.
struct Projection {
  explicit Projection(int width) : u(width + 2, 0.f), v(width + 2, 0.f), z(width + 2, kMissing) {}

  void project(Image<const float> depth, const Rig& rig, int y) const {
    if (y < 0 || y >= depth.height) return std::fill(z.begin(), z.end(), kMissing);
    const float *d = depth.row(y), *rx = rig.rays[0].row(y), *ry = rig.rays[1].row(y),
                *rz = rig.rays[2].row(y);
    float *us = &u[1], *vs = &v[1], *zs = &z[1];
    const Float3 t = rig.translation;
    const Pinhole camera = rig.color_camera;
    const float k1 = rig.distortion[0], k2 = rig.distortion[1], p1 = rig.distortion[2],
                p2 = rig.distortion[3], k3 = rig.distortion[4];
    const float widest = rig.widest;
    const int width = depth.width;
    RGBDSEG_SIMD
    for (int i = 0; i < width; ++i) {
      const float range = rz[i] * d[i] + t.z, inverse = 1 / range;
      const float x = (rx[i] * d[i] + t.x) * inverse, y = (ry[i] * d[i] + t.y) * inverse, r2 = x * x + y * y;
      const float radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x);
      us[i] = camera.fx * (x * radial + p2 * r2) + camera.cx;
      vs[i] = camera.fy * (y * radial + p1 * r2) + camera.cy;
      zs[i] = (d[i] > 0) & (range > 0) & (r2 < widest) ? range : kMissing;
    }
  }

  Buffer<float> u, v, z;
};

// The rectangles that one row covers, in whole pixels, both ends included.
struct Cover {
  explicit Cover(int width) : left(width), right(width), top(width), bottom(width), z(width) {}

  void measure(const Projection& above, const Projection& own, const Projection& below, float pitch,
               int width, int height) const {
    const float *u = &own.u[1], *v = &own.v[1], *depth = &own.z[1];
    const float *u_up = &above.u[1], *v_up = &above.v[1], *z_up = &above.z[1];
    const float *u_down = &below.u[1], *v_down = &below.v[1], *z_down = &below.z[1];
    int32_t *x0 = left.data(), *x1 = right.data(), *y0 = top.data(), *y1 = bottom.data(), *bits = z.data();
    const int count = static_cast<int>(z.size());
    RGBDSEG_SIMD
    for (int i = 0; i < count; ++i) {
      const float limit = kJump * depth[i];
      const bool west = std::abs(depth[i - 1] - depth[i]) < limit,
                 east = std::abs(depth[i + 1] - depth[i]) < limit;
      const bool north = std::abs(z_up[i] - depth[i]) < limit, south = std::abs(z_down[i] - depth[i]) < limit;
      const auto gap = [](float own, float p, bool has_p, float q, bool has_q) {
        return greater(has_p ? std::abs(p - own) : 0.f, has_q ? std::abs(q - own) : 0.f);
      };
      const auto half = [&](float sum) {
        return 0.505f * clamp(sum, greater(pitch, 1), kMostStretch * greater(pitch, 1));
      };
      const float half_u =
          half(gap(u[i], u[i - 1], west, u[i + 1], east) + gap(u[i], u_up[i], north, u_down[i], south));
      const float half_v =
          half(gap(v[i], v[i - 1], west, v[i + 1], east) + gap(v[i], v_up[i], north, v_down[i], south));
      const bool seen = (depth[i] > 0) & (u[i] + half_u >= 0) & (u[i] - half_u < width - 1) &
                        (v[i] + half_v >= 0) & (v[i] - half_v < height - 1);
      x0[i] = static_cast<int>(clamp(u[i] - half_u + 1, 0, width - 1.f)),
      x1[i] = static_cast<int>(clamp(u[i] + half_u, 0, width - 1.f));
      y0[i] = static_cast<int>(clamp(v[i] - half_v + 1, 0, height - 1.f)),
      y1[i] = static_cast<int>(clamp(v[i] + half_v, 0, height - 1.f));
      bits[i] = seen ? bit_cast<int32_t>(depth[i]) : 0;
    }
  }

  Buffer<int32_t> left, right, top, bottom, z;
};

// Positive floats order like their bits, and NaN comes after them all.
struct Canvas {
  Canvas(int width, int height) : nearest(width, height) {}

  // Rows are cleared when first reached, since a share of the depth rows reaches only some.
  void reach(int top, int bottom) {
    if (first > last) first = top, last = top - 1;
    if (top < first) std::fill(nearest.row(top), nearest.row(first), bit_cast<int32_t>(kMissing));
    if (bottom > last) std::fill(nearest.row(last + 1), nearest.row(bottom + 1), bit_cast<int32_t>(kMissing));
    first = std::min(first, top), last = std::max(last, bottom);
  }

  void draw(const Cover& cover) {
    const int count = static_cast<int>(cover.z.size()), width = nearest.width;
    const int32_t *x0 = cover.left.data(), *x1 = cover.right.data(), *y0 = cover.top.data(),
                  *y1 = cover.bottom.data(), *z = cover.z.data();
    int top = nearest.height, bottom = -1;
    for (int i = 0; i < count; ++i) {
      const int hidden = -(z[i] == 0);
      top = std::min(top, y0[i] | (hidden & 0x7fffffff)), bottom = std::max(bottom, y1[i] | hidden);
    }
    if (top > bottom) return;
    reach(top, bottom);
    int32_t* pixels = nearest.data;
    for (int i = 0; i < count; ++i) {
      const int32_t depth = z[i];
      if (depth == 0) continue;
      const int left = x0[i], span = x1[i] - left, rows = y1[i] - y0[i];
      int32_t* row = pixels + y0[i] * width + left;
      if ((span | rows) == 0) {
        *row = std::min(*row, depth);
        continue;
      }
      for (int y = 0; y <= rows; ++y, row += width) {
        for (int x = 0; x <= span; ++x) {
          row[x] = std::min(row[x], depth);
          if (x == span) break;  // a second exit keeps this short loop from being vectorised
        }
      }
    }
  }

  Raster<int32_t> nearest;
  int first = 0, last = -1;
};

}  // namespace

void register_depth(Image<const float> depth, const Rig& rig, Image<float> registered, ThreadPool& pool) {
  // The minimum is the same however the rows are shared out, so each thread takes one share.
  const int share = std::max(ceil_div(depth.height, std::min(pool.size(), 4)), kRowsPerTask);
  std::vector<Canvas> canvases;
  for (int y = 0; y < depth.height; y += share) canvases.emplace_back(registered.width, registered.height);
  pool.for_ranges(depth.height, share, [&](int begin, int end) {
    const Projection rows[3] = {Projection(depth.width), Projection(depth.width), Projection(depth.width)};
    const Cover cover(depth.width);
    const auto row = [&](int y) -> const Projection& { return rows[(y + 1) % 3]; };
    for (const int y : {begin - 1, begin}) row(y).project(depth, rig, y);
    for (int y = begin; y < end; ++y) {
      row(y + 1).project(depth, rig, y + 1);
      cover.measure(row(y - 1), row(y), row(y + 1), rig.magnification, registered.width, registered.height);
      canvases[begin / share].draw(cover);
    }
  });
  pool.for_ranges(registered.height, kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      float* out = registered.row(y);
      const int width = registered.width;
      std::fill_n(out, width, kMissing);
      for (const Canvas& canvas : canvases) {
        if (y < canvas.first || y > canvas.last) continue;
        const int32_t* row = canvas.nearest.row(y);
        RGBDSEG_SIMD
        for (int x = 0; x < width; ++x) {
          const int32_t old = bit_cast<int32_t>(out[x]), other = row[x];
          out[x] = bit_cast<float>(other < old ? other : old);
        }
      }
    }
  });
}

}  // namespace rgbdseg
