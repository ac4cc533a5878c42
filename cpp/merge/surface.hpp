// The frame on the working grid, in units that no camera or depth scale changes.
#pragma once

#include "geometry/normals.hpp"
#include "grid/math.hpp"
#include "grid/thread_pool.hpp"
#include "merge/constants.hpp"

namespace rgbdseg::merge {

constexpr float kOutside = -1;  // the inverse depth of masked pixels and of the margin
constexpr int kRowsPerTask = 12;

// Opponent colours, as x (light), y (red against green) and z (yellow against blue).
inline Float3 opponent(float r, float g, float b) {
  return {0.3f * r + 0.5f * g + 0.2f * b, r - g, 0.5f * (r + g) - b};
}

// The median depth over this one, or 0 for NaN. Depth is rounded to 12 bits first, which sheds the
// rounding errors of a change of unit, so that the unit does not alter the labels.
inline float to_inverse_depth(float depth, float median) {
  const float relative = clamp(depth / median, 1.f / 64, 64.f);
  return (depth > 0 ? 1.f : 0.f) / bit_cast<float>((bit_cast<int32_t>(relative) + 0x800) & ~0xfff);
}

// Later steps look pixels up here and there, so all of one's values lie together.
struct GridPixel {
  Float3 color;         // opponent
  float inverse_depth;  // 0 without depth
  Float3 normal;        // unit and towards the camera, or zero without depth
  float residual;       // of the plane that gave the normal, in inverse depth
};

// Whether the mask keeps all of these rows.
inline bool is_unmasked(Image<const uint8_t> mask, int begin, int end) {
  uint8_t least = 1;
  for (const uint8_t *inside = mask.row(begin), *last = mask.row(end); inside < last; ++inside)
    least = *inside < least ? *inside : least;
  return least > 0;
}

struct Surface {
  int width, height;
  float extent_x, extent_y;  // the frame's size in grid pixels; the last ones may reach beyond it
  int stride;                // frame pixels a side of a grid pixel
  Pinhole camera;
  float median_depth;  // the unit of all lengths
  bool has_depth;
  float noise, waviness;  // deviations of inverse depth at short and long range
  float color_noise;

  Plane<GridPixel> pixels;  // the margin has the nearest colour
  Plane<float> behind;      // inverse depth, with narrow holes given their farther rim, as shadows have

  Float3 ray(float x, float y) const { return {(x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1}; }
  // The least distance that the sensor resolves at this depth.
  float tolerance(float depth) const { return (noise * depth + 0.0005f) * depth; }
};

// `working_pixels` is about the size of the grid, unless the frame is smaller.
Surface make_surface(const Frame& frame, Image<const uint8_t> mask, int working_pixels, ThreadPool& pool);

}  // namespace rgbdseg::merge
