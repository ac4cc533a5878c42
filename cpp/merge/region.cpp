#include "merge/region.hpp"

#include "grid/random.hpp"

namespace rgbdseg::merge {
namespace {

// Twelve overlapping channels of hue, weighted by chroma, and four of lightness for what is grey.
void add_color_channels(Float3 color, float weight, float* histogram) {
  constexpr float c = 0.8660254f;
  constexpr float kCos[kColorChannels] = {1, c, .5f, 0, -.5f, -c, -1, -c, -.5f, 0, .5f, c};
  constexpr float kSin[kColorChannels] = {0, .5f, c, 1, c, .5f, 0, -.5f, -c, -1, -c, -.5f};
  constexpr float kLevel[kColorChannels] = {-9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, 0, 1, 2, 3};
  const float u = c * color.y, v = color.z, chroma = std::sqrt(u * u + v * v + 1e-6f);
  const float vivid = lesser(chroma / (0.25f * color.x + 15), 1), level = color.x * (3.f / 255),
              per_chroma = 1 / chroma;
  RGBDSEG_SIMD
  for (int k = 0; k < kColorChannels; ++k) {
    const float hue = greater((u * kCos[k] + v * kSin[k]) * per_chroma - 0.7f, 0) * 1.6f;
    histogram[k] += weight * (vivid * hue + (1 - vivid) * greater(1 - std::abs(level - kLevel[k]), 0));
  }
}

float deviation(float mean_square, float squared_mean) {
  return std::sqrt(greater(mean_square - squared_mean, 0));
}

}  // namespace

Scene::Scene(const Surface& surface, const Macropixels& macropixels)
    : surface(surface), macropixels(macropixels) {
  Float3 sum;
  float area = 0, light = 0, chroma = 0;
  for (int i = 0; i < macropixels.size(); i += 7) {
    const Macropixel& m = macropixels.items[i];
    area += m.area, sum += m.color * m.area;
    light += m.area * square(m.color.x), chroma += m.area * (square(m.color.y) + square(m.color.z));
  }
  const float share = 1 / greater(area, 1);
  light_spread = deviation(light * share, square(sum.x * share));
  chroma_spread = deviation(chroma * share, square(sum.y * share) + square(sum.z * share));
}

Reach Reach::none() {
  Reach reach;
  reach.values.fill(kNone);
  return reach;
}

void Reach::add(const Macropixel& m, const Support& support) {
  const auto extend = [this](int index, float value) { values[index] = greater(values[index], value); };
  extend(kRight, m.x), extend(kLeft, -m.x), extend(kDown, m.y), extend(kUp, -m.y);
  if (!support.found || m.solid == 0) return;
  const Footprint footprint = support.footprint(m.point);
  for (int d = 0; d < kDirections; ++d) extend(d, footprint[d]);
  extend(kTop, support.height(m.point)), extend(kBottom, -support.height(m.point));
}

void Region::add(int index, const Scene& scene) {
  const Macropixels& all = scene.macropixels;
  const Macropixel& m = all.items[index];
  const double area = m.area, x = m.x, y = m.y, own_spread = area / 12;
  image.add(
      {area, area * x, area * y, area * (x * x + own_spread), area * x * y, area * (y * y + own_spread)});
  sums[kLight] += m.area * m.color.x, sums[kRed] += m.area * m.color.y, sums[kYellow] += m.area * m.color.z;
  sums[kLight2] += m.area * square(m.color.x);
  sums[kChroma2] += m.area * (square(m.color.y) + square(m.color.z));
  sums[kTexture] += m.area * m.texture;
  sums[kNx] += m.solid * m.normal.x, sums[kNy] += m.solid * m.normal.y, sums[kNz] += m.solid * m.normal.z;
  sums[kBend] += m.solid * m.bend, sums[kRoughness] += m.solid * m.roughness;
  const float margin = 0.7f * all.cell;
  const bool at_rim = (lesser(m.x, m.y) < margin) | (m.x > scene.surface.width - 1 - margin) |
                      (m.y > scene.surface.height - 1 - margin);
  sums[kRim] += at_rim ? all.cell : 0;
  add_color_channels(m.color, m.area, &sums[kHistogram]);
  if (scene.hints) hint.add(scene.hints->of(index));
  points.add(m.point, m.solid);
  normal_dot_point += m.solid * dot(m.normal.as<double>(), m.point.as<double>());
  reach.add(m, scene.support);

  // Slivers have poor normals, so they are drawn only when there is nothing better.
  const uint64_t rank = m.solid == 0 ? 0 : 2 * m.solid < all.cell * all.cell ? 1 : 2;
  constexpr RandomStream random(0, 0);
  RGBDSEG_SIMD
  for (int i = 0; i < kSamples; ++i) {
    const uint64_t key =
        rank << 62 | uint64_t{random.bits(index * kSamples + i) >> 2} << 32 | static_cast<uint32_t>(index);
    samples[i] = key > samples[i] ? key : samples[i];
  }
}

void Region::gather(const int32_t* macropixels, int count, const Scene& scene) {
  vectorized([&] {
    sums = {}, image = {}, points = {}, normal_dot_point = 0, reach = Reach::none(), samples = {}, hint = {};
    for (int i = 0; i < count; ++i) add(macropixels[i], scene);
  });
}

void sum_reaches(const Scene& scene, const int32_t* region_of, Region* regions) {
  vectorized([&] {
    for (int i = 0; i < scene.macropixels.size(); ++i) {
      if (region_of[i] >= 0) regions[region_of[i]].reach.add(scene.macropixels.items[i], scene.support);
    }
  });
}

template <class AnyRow>
void Shape::measure(const Region& region, const Scene& scene, AnyRow& row) {
  using R = Region;
  ellipse = Ellipse(region.image);
  const auto& sums = region.sums;
  const Support& support = scene.support;
  area = region.area(), perimeter = greater(sums[R::kPerimeter], 1);
  const float per_pixel = 1 / area;
  color = Float3{sums[R::kLight], sums[R::kRed], sums[R::kYellow]} * per_pixel;
  light_spread = deviation(sums[R::kLight2] * per_pixel, square(color.x));
  chroma_spread = deviation(sums[R::kChroma2] * per_pixel, square(color.y) + square(color.z));
  RGBDSEG_SIMD
  for (int k = 0; k < kColorChannels; ++k) root_histogram[k] = std::sqrt(sums[R::kHistogram + k] * per_pixel);

  const float solid_area = static_cast<float>(region.points.weight), per_solid = 1 / greater(solid_area, 1);
  solid = solid_area > 0;
  const Float3 mean_normal = Float3{sums[R::kNx], sums[R::kNy], sums[R::kNz]} * per_solid;
  const auto exact_centre = region.points.mean();
  const auto exact_covariance = region.points.covariance();
  centre = exact_centre.as<float>(), covariance = exact_covariance.as<float>();
  const float depth = solid > 0 ? centre.z : 1;
  tolerance = scene.surface.tolerance(depth);
  const float normal_spread = solid * deviation(1, dot(mean_normal, mean_normal));
  const float size = std::sqrt(greater(covariance.trace(), 0));
  // A curved region has no plane to speak of, so it keeps its mean normal.
  normal = fitted_normal(exact_covariance, mean_normal, 3 * tolerance + 2 * size * square(normal_spread));
  thickness = std::sqrt(greater(covariance.along(normal), 0));
  const float splay =
      static_cast<float>(region.normal_dot_point * per_solid - dot(mean_normal.as<double>(), exact_centre));
  curvature = splay / (size * size + square(3 * tolerance));
  const float height = solid * support.height(centre), level = dot(normal, support.up);
  on_support = level > 0.93f && std::abs(height) < 3 * tolerance + 0.004f;

  const float per_length = 1 / perimeter, contrast = 1 / (color.x + kBlackLevel);
  const Float3 tint = chromaticity(color);
  const float outline = perimeter + sums[R::kRim];
  row("log_area", 0.4f, rough_log2(area) - 6.25f, "log2 of its area, less 6.25");
  row("solid_share", 1, solid_area * per_pixel, "the share that has depth");
  row("emptiness", 4, ellipse.emptiness, "how far it is from a filled ellipse");
  row("elongation", 1, ellipse.elongation, "how far its ellipse is from a disc");
  row("raggedness", 1, outline / (4 * std::sqrt(area)) - 1, "its outline over that of a square, less 1");
  row("rim_share", 4, sums[R::kRim] / outline, "the share of its outline on the rim of the image");
  row("light", 1, color.x / 80 - 1.4f, "mean light over 80, less 1.4");
  row("red", 3, tint.y, "red against green, over light");
  row("yellow", 3, tint.z, "yellow against blue, over light");
  row("light_spread", 8, light_spread * contrast, "the deviation of light between macropixels, over light");
  row("chroma_spread", 10, chroma_spread * contrast,
      "the deviation of chroma between macropixels, over light");
  row("texture", 15, sums[R::kTexture] * per_pixel * contrast,
      "the deviation of light within macropixels, over light");
  row("log_depth", 2, rough_log2(depth), "log2 of its depth");
  row("facing", 2, -dot(normal, unit(centre)), "the cosine between its normal and the way to the camera");
  row("normal_spread", 4, normal_spread, "the deviation of its normals");
  row("thickness", 0.5f, thickness / tolerance, "the deviation from its plane, in tolerances");
  row("curvature", 0.1f, curvature, "curvature, positive if convex");
  row("size", 20, size, "the deviation of its points from their centre");
  row("bend", 5, sums[R::kBend] * per_solid, "the deviation of normals within macropixels");
  row("roughness", 1, sums[R::kRoughness] * per_solid, "the residual of local plane fits, over the noise");
  row("level", 2, level, "the cosine between its normal and the support's");
  row("height", 60, height, "the height of its centre");
  row("bottom", 60, -region.reach[Reach::kBottom], "the height of its lowest point");
  row("top", 30, region.reach[Reach::kTop], "the height of its highest point");
  row("outside", 15, solid * support.outside(centre), "how far its centre is beyond the support's outline");
  row("outline_ahead", 3, sums[R::kOutlineAhead] * per_length, "how far it is in front of its neighbours");
  row("outline_jump", 3, sums[R::kOutlineJump] * per_length, "the share of its outline with a step in depth");
  row("outline_bulge", 4, sums[R::kOutlineBulge] * per_length, "the convexity across its outline");
  row("outline_step", 1, sums[R::kOutlineStep] * per_length, "the step in colour across its outline");
  row("outline_hole", 2, sums[R::kOutlineHole] * per_length, "the share of its outline without depth");
  row("outline_dark", 10, sums[R::kOutlineDark] * per_length,
      "how much darker its outline is than both sides");
  row("outline_doubt", 3, sums[R::kOutlineDoubt] * per_length, "the seed network's belief in its outline");
  row("outline_hollow", 8, sums[R::kOutlineHollow] * per_length, "the concavity across its outline");
}

void Shape::measure(const Region& region, const Scene& scene) {
  vectorized([&] {
    features = {};
    measure(region, scene, features);
  });
}

void describe_region(const Region& region, const Shape&, const Scene& scene, FeatureList& list) {
  Shape().measure(region, scene, list);
}

}  // namespace rgbdseg::merge
