// A region's sums, which add when regions merge, and the shape that follows from them.
#pragma once

#include <array>

#include "merge/borders.hpp"
#include "merge/features.hpp"
#include "merge/hints.hpp"

namespace rgbdseg::merge {

constexpr int kDirections = 8, kColorChannels = 16, kSamples = 8;
using Footprint = std::array<float, kDirections>;

// The plane that things stand on. Until it is found, all heights and footprints are 0.
struct Support {
  bool found = false;
  Float3 up, across, along;
  Float3 centre;
  Footprint reach{};  // of its visible part
  float logit = 0;

  float height(Float3 point) const { return dot(up, point - centre); }
  // How far a point lies from the centre along each of eight directions in the plane.
  Footprint footprint(Float3 point) const {
    const float u = dot(across, point - centre), v = dot(along, point - centre), c = 0.70710678f;
    return {u, c * (u + v), v, c * (v - u), -u, -c * (u + v), -v, c * (u - v)};
  }
  Float3 direction(int d) const {
    constexpr float c = 0.70710678f, kCos[kDirections] = {1, c, 0, -c, -1, -c, 0, c};
    return across * kCos[d] + along * kCos[(d + 6) % kDirections];
  }
  // The distance beyond the visible part's outline; negative within it.
  float outside(Float3 point) const {
    const Footprint own = footprint(point);
    float most = own[0] - reach[0];
    for (int d = 1; d < kDirections; ++d) most = greater(most, own[d] - reach[d]);
    return most;
  }
};

// What all stages look at.
struct Scene {
  const Surface& surface;
  const Macropixels& macropixels;
  const Hints* hints = nullptr;
  Support support;
  float light_spread = 0, chroma_spread = 0;  // between macropixels; both are 0 in a blank picture

  Scene(const Surface& surface, const Macropixels& macropixels);
};

// The greatest values over a region's macropixels.
struct Reach {
  enum { kTop = kDirections, kBottom, kRight, kLeft, kDown, kUp, kCount = 16 };  // after the footprint
  static constexpr float kNone = -1e9f;
  std::array<float, kCount> values;

  static Reach none();
  void add(const Macropixel& macropixel, const Support& support);
  void add(const Reach& other) {
    RGBDSEG_SIMD
    for (int i = 0; i < kCount; ++i) values[i] = greater(values[i], other.values[i]);
  }
  float operator[](int index) const { return values[index] > kNone ? values[index] : 0; }
};

struct ImageMoments {
  double area = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add(const ImageMoments& o) { area += o.area, x += o.x, y += o.y, xx += o.xx, xy += o.xy, yy += o.yy; }
};

struct Ellipse {
  Ellipse() = default;
  explicit Ellipse(const ImageMoments& m) {
    const double share = 1 / m.area, mx = m.x * share, my = m.y * share;
    x = static_cast<float>(mx), y = static_cast<float>(my);
    xx = static_cast<float>(m.xx * share - mx * mx), yy = static_cast<float>(m.yy * share - my * my);
    xy = static_cast<float>(m.xy * share - mx * my);
    const float spread = std::sqrt(greater(xx * yy - xy * xy, 1e-4f));
    emptiness = 12.566f * spread * static_cast<float>(share) - 1;
    elongation = (xx + yy) / (2 * spread) - 1;
  }
  float variance_along(float dx, float dy) const { return xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy; }

  float x, y, xx, xy, yy;
  float emptiness;   // 0 for a filled ellipse, and more for any other shape
  float elongation;  // 0 for a disc
};

struct Region {
  enum Sum {
    kLight,
    kRed,
    kYellow,
    kLight2,
    kChroma2,
    kTexture,
    kNx,
    kNy,
    kNz,
    kBend,
    kRoughness,
    kRim,         // length along the image's edge
    kObjectness,  // times the area
    kPerimeter,
    kOutlineAhead,
    kOutlineJump,
    kOutlineBulge,
    kOutlineStep,
    kOutlineHole,
    kOutlineDark,
    kOutlineDoubt,
    kOutlineHollow,
    kHistogram = 24,
    kSums = kHistogram + kColorChannels
  };
  std::array<float, kSums> sums{};
  ImageMoments image;
  PointMoments points;
  double normal_dot_point = 0;
  Reach reach = Reach::none();
  // Macropixels drawn by area: each is the one with the greatest key, which ends in its index.
  std::array<uint64_t, kSamples> samples{};
  Hint hint;

  float area() const { return static_cast<float>(image.area); }
  float objectness() const { return sums[kObjectness] / area(); }
  int sample(int i) const { return static_cast<int>(samples[i] & 0xffffffff); }

  // Starts anew with these macropixels.
  void gather(const int32_t* macropixels, int count, const Scene& scene);
  void add(int index, const Scene& scene);
  void add(const Region& other) {
    RGBDSEG_SIMD
    for (int i = 0; i < kSums; ++i) sums[i] += other.sums[i];
    image.add(other.image);
    if (other.hint.area > 0) hint.add(other.hint);
    points.add(other.points);
    normal_dot_point += other.normal_dot_point;
    reach.add(other.reach);
    for (int i = 0; i < kSamples; ++i) samples[i] = std::max(samples[i], other.samples[i]);
  }
  // Counts a border into the outline of its region a or b; `times` is negative once it is inside.
  void add_outline(const Border& border, bool as_a, float times) {
    const float* m = border.sums;
    sums[kPerimeter] += times * m[kLength];
    sums[kOutlineAhead] += (as_a ? times : -times) * (m[kAhead] + m[kShadowAhead]);
    sums[kOutlineJump] += times * (m[kJump] + m[kShadowJump]);
    sums[kOutlineBulge] += times * m[kFarConvexity];
    sums[kOutlineStep] += times * m[kWideStep];
    sums[kOutlineHole] += times * (m[kLength] - m[kSolidLength]);
    sums[kOutlineDark] += times * m[kDarkLine];
    sums[kOutlineDoubt] += times * m[kSeedDoubt];
    sums[kOutlineHollow] += times * m[kHollow];
  }
};

// Adds each macropixel to the reach of its region.
void sum_reaches(const Scene& scene, const int32_t* region_of, Region* regions);

// The part of a shape by which two are compared. It holds only floats, so that it can go into vector lanes.
struct Profile {
  float area, perimeter;
  Ellipse ellipse;
  Float3 color;
  float light_spread, chroma_spread;
  std::array<float, kColorChannels> root_histogram;
  float solid;  // 1 if it has depth; if not, the rest is 0
  Float3 centre, normal;
  Symmetric3<float> covariance;
  float tolerance;  // the least distance that the sensor resolves here
};

struct Shape : Profile {
  // Sets the members, and gives `row` the features of the region by itself.
  template <class AnyRow>
  void measure(const Region& region, const Scene& scene, AnyRow& row);
  // The same, into its own `features`.
  void measure(const Region& region, const Scene& scene);

  float thickness;  // the deviation from its plane
  float curvature;  // positive if convex
  bool on_support;
  CachedFeatures features;
};

inline Float3 chromaticity(Float3 color) { return color * (1 / (color.x + kBlackLevel)); }

template <class AnyRow>
void describe_frame(const Scene& scene, AnyRow& row) {
  const Surface& s = scene.surface;
  const float with_depth = s.has_depth;
  row.group("frame", "The frame");
  row("has_depth", 1, with_depth, "whether any pixel has depth");
  row("has_support", 1, scene.support.found, "whether the support has been found");
  row("log_noise", 0.5f, with_depth * rough_log2(s.noise * 1000), "log2 of the depth noise, in thousandths");
  row("log_waviness", 1, with_depth * rough_log2(s.waviness / s.noise),
      "log2 of long-range over short-range noise");
  row("log_focal", 1, with_depth * rough_log2(s.camera.fx / 262), "log2 of the focal length over a Kinect's");
  row("color_noise", 0.3f, s.color_noise, "the noise of light");
  row("flatness", 3, 4 / (4 + scene.light_spread), "1 if its light is the same everywhere, and else near 0");
  row("greyness", 2, 2 / (2 + scene.chroma_spread), "the same for its chroma");
}

// Starts a batch with the features of the frame, and returns the next column.
inline int describe_frame(const Scene& scene, Batch& batch) {
  CachedFeatures frame;
  describe_frame(scene, frame);
  for (int f = 0; f < frame.count; ++f) std::fill_n(batch.values[f], kBatch, frame.values[f]);
  return frame.count;
}

inline void describe_region(const Region&, const Shape& shape, const Scene&, Row& row) {
  row.copy(shape.features);
}
void describe_region(const Region& region, const Shape& shape, const Scene& scene, FeatureList& list);

template <class AnyRow>
void describe_place_in_view(const Shape& shape, const Surface& surface, AnyRow& row) {
  row("off_centre_x", 4, std::abs(shape.ellipse.x / surface.width - 0.5f),
      "distance from the middle column, in widths");
  row("off_centre_y", 4, shape.ellipse.y / surface.height - 0.5f,
      "distance below the middle row, in heights");
}

}  // namespace rgbdseg::merge
