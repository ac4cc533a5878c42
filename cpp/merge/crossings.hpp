// The measures of a border at its crossings: the places where a pixel i, and the pixel j to its right or
// below it, lie in different macropixels. Only a quarter of all pairs do, so they are gathered into vector
// lanes.
#pragma once

#include <array>

#include "grid/transpose.hpp"
#include "merge/borders.hpp"

namespace rgbdseg::merge {

inline float saturated(float x) { return x / (1 + std::abs(x)); }

struct Crossings {
  static constexpr int kLanes = 32;
  static constexpr int kReach = 4;  // of the measures, from pixel i

  // Two overlapping parts of a GridPixel.
  struct Tint {
    float light, red, yellow, inverse;
  };
  struct Tilt {
    float inverse, nx, ny, nz;
  };

  // A crossing is twice the offset of its pixel i in the planes, plus 1 if it goes down.
  void load(const Surface& s, const Macropixels& macropixels, const int32_t* crossings) {
    const int pitch = s.pixels.pitch;
    const auto offsets = [&](int steps, int32_t* result) {
      RGBDSEG_SIMD
      for (int l = 0; l < kLanes; ++l)
        result[l] = (crossings[l] >> 1) + steps * (crossings[l] & 1 ? pitch : 1);
    };
    const GridPixel* pixels = s.pixels.row(0);
    const float* shadows = s.behind.row(0);
    const int32_t* index = macropixels.index.row(0);
    alignas(64) int32_t at[kLanes];
    const auto tint = [&](int l) { return &pixels[at[l]].color; };
    const auto tilt = [&](int l) { return &pixels[at[l]].inverse_depth; };
    for (const int side : {0, 1}) {
      offsets(side, at);
      tints[side].load(tint);
      for (int l = 0; l < kLanes; ++l) behind[side][l] = shadows[at[l]], owners[side][l] = index[at[l]];
      offsets(side ? 2 : -1, at);
      back_tints[side].load(tint), back_tilts[side].load(tilt);
      offsets(side ? kReach : 1 - kReach, at);
      far_tilts[side].load(tilt);
    }
  }

  // `sign` is -1 if pixel i is on the border's side b.
  void measure(int l, int down, float sign, float noise, float per_focal) {
    const Tint before = back_tints[0][l], i = tints[0][l], j = tints[1][l], after = back_tints[1][l];
    const Tilt p = back_tilts[0][l], q = back_tilts[1][l];
    const float behind_i = behind[0][l], behind_j = behind[1][l];
    const float solid = (i.inverse > 0) & (j.inverse > 0) ? 1.f : 0.f;
    const float across = j.inverse - i.inverse;
    const float slope_a = before.inverse > 0 ? i.inverse - before.inverse : 0.f,
                slope_b = after.inverse > 0 ? after.inverse - j.inverse : 0.f;
    // Whatever lies between the slopes on the two sides is a crease, not a step.
    const float low = lesser(slope_a, slope_b), high = greater(slope_a, slope_b);
    const float pixel = std::abs(i.inverse) * per_focal;
    const float excess = across - clamp(clamp(across, low, high), -4 * pixel, 4 * pixel);
    const float ahead = solid * saturated(-excess / (4 * noise + pixel));
    const float shadow = (behind_i > 0) & (behind_j > 0) ? 1 - solid : 0.f;
    const float shadow_ahead =
        shadow * saturated((behind_i - behind_j) / (4 * noise + 0.03f * std::abs(behind_i)));
    const float smooth = solid - std::abs(ahead);
    const float per_pixel = 1 / (pixel + 1e-9f);
    const auto convexity = [&](Tilt a, Tilt b, float per_gap) {
      const float rise = clamp((a.inverse - b.inverse) * per_gap * per_pixel, -3, 3);
      const float turn =
          ((down ? b.ny - a.ny : b.nx - a.nx) + (b.nz - a.nz) * rise) / (1 + 0.45f * std::abs(rise));
      return (a.inverse > 0) & (b.inverse > 0) ? turn * smooth : 0.f;
    };
    const auto chroma = [](Tint a, Tint b) {
      return std::abs(a.red - b.red) + std::abs(a.yellow - b.yellow);
    };
    const float contrast = 8 / (i.light + j.light + 2 * kBlackLevel);
    auto& out = measures.fields;
    out[kAhead][l] = sign * ahead;
    out[kShadowAhead][l] = sign * shadow_ahead;
    out[kHoleSide][l] = (j.inverse > 0 ? sign : 0.f) - (i.inverse > 0 ? sign : 0.f);
    out[kLighter][l] = sign * (before.light - after.light) * contrast;
    out[kLength][l] = 1;
    out[kSolidLength][l] = solid;
    out[kJump][l] = std::abs(ahead);
    out[kShadowJump][l] = std::abs(shadow_ahead);
    out[kConvexity][l] = convexity(p, q, 1.f / 3);
    out[kFarConvexity][l] = convexity(far_tilts[0][l], far_tilts[1][l], 1.f / 7);
    const float crease = std::abs(p.nx - q.nx) + std::abs(p.ny - q.ny) + std::abs(p.nz - q.nz);
    out[kCrease][l] = (before.inverse > 0) & (after.inverse > 0) ? crease * solid : 0.f;
    out[kLightStep][l] = lesser(std::abs(i.light - j.light) * contrast, 1.5f);
    out[kChromaStep][l] = lesser(chroma(i, j) * contrast, 1.5f);
    out[kWideStep][l] = lesser((std::abs(before.light - after.light) + chroma(before, after)) * contrast, 3);
    out[kDarkLine][l] = greater(lesser(before.light, after.light) - lesser(i.light, j.light), 0) * contrast;
    out[kPaleLine][l] = greater(greater(i.light, j.light) - greater(before.light, after.light), 0) * contrast;
  }

  using Measures = std::array<float, kPixelMeasures>;

  // On the side of i and of j.
  int32_t owners[2][kLanes];
  Lanewise<Tint, kLanes> tints[2];
  float behind[2][kLanes];
  Lanewise<Tint, kLanes> back_tints[2];  // one pixel back from the border
  Lanewise<Tilt, kLanes> back_tilts[2];
  Lanewise<Tilt, kLanes> far_tilts[2];  // three pixels back
  Lanewise<Measures, kLanes> measures;
};

}  // namespace rgbdseg::merge
