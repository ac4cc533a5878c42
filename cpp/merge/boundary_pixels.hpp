// Features of the frame's pixels near the boundary of an object, each of which chooses between two segments.
#pragma once

#include "merge/features.hpp"
#include "merge/surface.hpp"

namespace rgbdseg::merge {

struct Lanes3 {
  Lanes x, y, z;

  void set(int l, Float3 value) { x[l] = value.x, y[l] = value.y, z[l] = value.z; }
};

// One of the two segments that a batch of grid pixels may belong to.
struct Option {
  Lanes3 color, point, normal;  // of its nearest macropixel
  Lanes3 region_color, centre, region_normal;
  Lanes3 inner_color;  // two grid pixels towards it
  Lanes inner_inverse_depth, texture, thickness, objectness;
  int32_t label[kBatch], region[kBatch];
};

struct BoundaryBatch {
  int32_t x[kBatch], y[kBatch];  // of the grid pixel
  Lanes vote, dx, dy;            // how far the neighbourhood favours the rival, and the gradient of that
  Lanes3 normal, grid_color;
  Lanes behind;       // its inverse depth, with a hole taken for a shadow
  Option options[2];  // its own segment, and the rival
  // One pixel of the frame in each grid pixel, and its offset from the middle.
  Lanes3 rgb;
  Lanes depth;
  float offset_x, offset_y;
  float waviness;  // set beforehand, since a load under a condition would keep the loop from vectorising

  template <class AnyRow>
  void describe(const Surface& s, int l, AnyRow& row) const {
    const Option &a = options[0], &b = options[1];
    const Float3 color = opponent(rgb.x[l], rgb.y[l], rgb.z[l]);
    const float light = color.x, red = color.y, yellow = color.z, contrast = 1 / (light + 40);
    const float inverse_depth = to_inverse_depth(depth[l], s.median_depth),
                solid = inverse_depth > 0 ? 1.f : 0.f;
    const float pz = solid / greater(inverse_depth, 1e-3f),
                px = pz * (x[l] + offset_x - s.camera.cx) / s.camera.fx,
                py = pz * (y[l] + offset_y - s.camera.cy) / s.camera.fy;
    const float per_tolerance = solid / s.tolerance(greater(pz, 0.01f));
    // Where the pixel's colour lies between two others: -1 at the first and 1 at the second.
    const auto between = [&](const Lanes3& p, const Lanes3& q) {
      const float u = q.x[l] - p.x[l], v = q.y[l] - p.y[l], w = q.z[l] - p.z[l];
      return (u * (2 * light - p.x[l] - q.x[l]) + v * (2 * red - p.y[l] - q.y[l]) +
              w * (2 * yellow - p.z[l] - q.z[l])) /
             (u * u + v * v + w * w + 60);
    };
    row.group("pixel", "The pixel");
    row("vote", 2, vote[l] + dx[l] * offset_x + dy[l] * offset_y,
        "how far its neighbourhood favours the rival");
    row("solid", 1, solid, "whether it has depth");
    row("between_macropixels", 1.5f, between(a.color, b.color),
        "its colour, from -1 at its own macropixel's to 1 at the rival's");
    row("between_sides", 1.5f, between(a.inner_color, b.inner_color),
        "the same between the colours two grid pixels to either side");
    row("between_regions", 1, between(a.region_color, b.region_color),
        "the same between the regions' colours");
    const auto from_grid = [&](const Lanes3& p) {
      return std::abs(grid_color.x[l] - p.x[l]) + std::abs(grid_color.y[l] - p.y[l]) +
             std::abs(grid_color.z[l] - p.z[l]);
    };
    const float from_own = from_grid(a.inner_color), from_rival = from_grid(b.inner_color);
    row("grid_between_sides", 3, (from_own - from_rival) / (from_own + from_rival + 8),
        "how much closer the grid pixel's colour is to the rival's side than to its own");
    row("shadow_between", 30,
        (1 - solid) * (std::abs(behind[l] * a.point.z[l] - 1) - std::abs(behind[l] * b.point.z[l] - 1)),
        "in a hole, how much closer the hole's farther rim is to the rival's depth");
    row("rival_farther", 30, a.point.z[l] * b.point.z[l] > 0 ? b.point.z[l] - a.point.z[l] : 0.f,
        "how much farther away the rival is");
    row("waviness", 1, waviness, "500 times the frame's long-range noise, or -1 without depth");
    row("color_noise", 0.3f, s.color_noise, "the noise of the frame's light");

    const auto describe_option = [&](const Option& o) {
      const auto height = [&](const Lanes3& origin, const Lanes3& up) {
        return ((px - origin.x[l]) * up.x[l] + (py - origin.y[l]) * up.y[l] + (pz - origin.z[l]) * up.z[l]) *
               per_tolerance;
      };
      const float dimming = (light + kBlackLevel) / (o.color.x[l] + kBlackLevel);
      const float tint_gap =
          std::abs(red - dimming * o.color.y[l]) + std::abs(yellow - dimming * o.color.z[l]);
      const float side_gap = std::abs(light - o.inner_color.x[l]) + std::abs(red - o.inner_color.y[l]) +
                             std::abs(yellow - o.inner_color.z[l]);
      const float inner = o.inner_inverse_depth[l],
                  nearer = inner > 0 ? (inverse_depth - inner) * pz * pz * per_tolerance : 0.f;
      const float alignment =
          normal.x[l] * o.normal.x[l] + normal.y[l] * o.normal.y[l] + normal.z[l] * o.normal.z[l];
      row("lighter", 8, (light - o.color.x[l]) * contrast,
          "how much lighter the pixel is than its macropixel");
      row("tint_gap", 8, tint_gap * contrast, "the pixel's gap in chroma from that macropixel");
      row("side_gap", 6, side_gap * contrast, "the pixel's gap in colour from two grid pixels towards it");
      row("texture", 15, o.texture[l] * contrast, "the deviation of light in its macropixel");
      row("over_macropixel", 0.4f, height(o.point, o.normal),
          "the pixel over its macropixel's plane, in tolerances");
      row("over_region", 0.4f, height(o.centre, o.region_normal), "the pixel over its plane, in tolerances");
      row("thickness", 0.4f, o.thickness[l] * per_tolerance, "the deviation from its plane, in tolerances");
      row("nearer", 0.12f, nearer,
          "how much nearer the pixel is than two grid pixels towards it, in tolerances");
      row("alignment", 2, alignment, "the cosine between the normals of the pixel and its macropixel");
      row("solid", 1, o.point.z[l] > 0 ? 1.f : 0.f, "whether its macropixel has depth");
      row("objectness", 1, o.objectness[l], "its objectness");
    };
    row.group("own", "The pixel's own segment");
    describe_option(a);
    row.group("rival", "The rival segment");
    describe_option(b);
  }
};

}  // namespace rgbdseg::merge
