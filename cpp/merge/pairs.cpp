#include "merge/pairs.hpp"

#include <algorithm>

namespace rgbdseg::merge {
namespace {

constexpr int kMostLinkedParts = 48, kSightSteps = 12;

struct Side {
  const Region& region;
  const Shape& shape;
};

void describe_border(const Border& border, float sign, Side a, Side b, Row& row) {
  const float length = border.sums[kLength], share = 1 / greater(length, 1);
  const auto mean = [&](Measure m) { return border.sums[m] * share; };
  const float per_solid = 1 / greater(border.sums[kSolidLength], 1);
  const float per_smooth = 1 / (1 + greater(border.sums[kSolidLength] - border.sums[kJump], 0));
  row(3 * sign * border.sums[kAhead] * per_solid, 3 * sign * mean(kShadowAhead), sign * mean(kHoleSide),
      sign * mean(kLighter));
  row(0.1f * length, mean(kSolidLength), 4 * border.sums[kJump] * per_solid, 3 * mean(kShadowJump));
  row(6 * border.sums[kConvexity] * per_smooth, 4 * border.sums[kFarConvexity] * per_smooth,
      3 * border.sums[kCrease] * per_solid);
  row(3 * mean(kLightStep), 3 * mean(kChromaStep), 1.5f * mean(kWideStep), 10 * mean(kDarkLine),
      10 * mean(kPaleLine));
  row(3 * mean(kFold), 4 * mean(kBulge), 8 * mean(kHollow), 4 * mean(kOffset), 5 * mean(kColorGap));
  row(0.5f * mean(kSeedLogit), 4 * mean(kSeedDoubt), 0.4f * border.best_seed_logit);
  row(5 * length / greater(a.region.sums[Region::kPerimeter], 1),
      5 * length / greater(b.region.sums[Region::kPerimeter], 1), length / std::sqrt(a.region.area()));
}

void compare_colors(const Shape& a, const Shape& b, Row& row) {
  const Float3 gap = a.color - b.color, tint = chromaticity(a.color) - chromaticity(b.color);
  float shared = 0;
  for (int k = 0; k < kColorChannels; ++k) shared += a.root_histogram[k] * b.root_histogram[k];
  row(8 * gap.x / (greater(a.color.x, b.color.x) + 30),
      std::abs(gap.x) / (a.light_spread + b.light_spread + 3), 15 * std::abs(tint.y), 15 * std::abs(tint.z),
      std::sqrt(square(gap.y) + square(gap.z)) / (a.chroma_spread + b.chroma_spread + 3), 5 * (1 - shared));
}

void compare_outlines(Side a, Side b, Row& row) {
  ImageMoments both = a.region.image;
  both.add(b.region.image);
  const Ellipse whole(both), &p = a.shape.ellipse, &q = b.shape.ellipse;
  const float distance = std::sqrt(square(p.x - q.x) + square(p.y - q.y) + 1e-6f);
  const float dx = (p.x - q.x) / distance, dy = (p.y - q.y) / distance;
  const float lengths = std::sqrt(p.variance_along(dx, dy)) + std::sqrt(q.variance_along(dx, dy));
  row(4 * whole.emptiness, 10 * (whole.emptiness - q.emptiness), whole.elongation,
      distance / (lengths + 0.5f) - 1.5f,
      rough_log2((p.variance_along(dy, -dx) + 0.5f) / (q.variance_along(dy, -dx) + 0.5f)),
      4 * p.variance_along(dx, dy) / (p.xx + p.yy) - 2, 4 * q.variance_along(dx, dy) / (q.xx + q.yy) - 2);
}

void compare_solids(Side a, Side b, Row& row) {
  const Shape &p = a.shape, &q = b.shape;
  const float both = p.solid && q.solid;
  const Float3 gap = (p.centre - q.centre) * both;
  const float distance = length(gap) + 1e-6f, per_tolerance = 0.4f * both / lesser(p.tolerance, q.tolerance);
  const float over_b = dot(gap, q.normal), over_a = -dot(gap, p.normal);
  const auto deviation = [](const Shape& shape, Float3 along) {
    return std::sqrt(greater(shape.covariance.along(along), 0));
  };
  row(3 * both * length(p.normal - q.normal), 2 * dot(p.normal, q.normal), 15 * distance, 30 * gap.z);
  row(over_b * per_tolerance, over_a * per_tolerance, 3 * over_b / distance, 3 * over_a / distance);
  row(deviation(p, q.normal) * per_tolerance, deviation(q, p.normal) * per_tolerance);
  // Two faces of one box have the same length and middle along their common edge.
  const Float3 edge = unit(cross(p.normal, q.normal) + cross(unit(gap), q.normal) * 0.15f);
  const float a_length = deviation(p, edge) + 0.002f, b_length = deviation(q, edge) + 0.002f;
  row(2 * both * rough_log2(a_length / b_length), 3 * std::abs(dot(gap, edge)) / (a_length + b_length));

  const Reach &r = a.region.reach, &s = b.region.reach;
  float beyond = -1e9f, within = -1e9f, apart = -1e9f, agreement = 0;
  for (int d = 0; d < kDirections; ++d) {
    beyond = greater(beyond, r[d] - s[d]), within = greater(within, s[d] - r[d]);
    apart = greater(apart, -r[d] - s[(d + 4) % kDirections]);
    agreement += 1 / (1 + square(100 * (r[d] - s[d])));
  }
  const float top = r[Reach::kTop], bottom = -r[Reach::kBottom], other_top = s[Reach::kTop],
              other_bottom = -s[Reach::kBottom];
  const float scale = 60 * both;
  row(scale * beyond, scale * within, scale * apart, 0.3f * both * agreement);
  row(scale * (top - other_top), scale * (bottom - other_bottom), scale * (bottom - other_top),
      scale * (other_bottom - top));
}

// Compares sampled macropixels of the two, each with each. Returns the closest two in the image.
std::pair<const Macropixel*, const Macropixel*> compare_samples(const Scene& scene, Side a, Side b,
                                                                Row& row) {
  float solid[kSamples], x[kSamples], y[kSamples], z[kSamples], nx[kSamples], ny[kSamples], nz[kSamples];
  float u[kSamples], v[kSamples], light[kSamples], red[kSamples], yellow[kSamples];
  for (int l = 0; l < kSamples; ++l) {
    const Macropixel& m = scene.macropixels.items[b.region.sample(l)];
    solid[l] = m.solid > 0, u[l] = m.x, v[l] = m.y, light[l] = m.color.x, red[l] = m.color.y,
    yellow[l] = m.color.z;
    x[l] = m.point.x, y[l] = m.point.y, z[l] = m.point.z, nx[l] = m.normal.x, ny[l] = m.normal.y,
    nz[l] = m.normal.z;
  }
  const Float3 up = scene.support.up;
  const float tolerance = 2 * a.shape.tolerance;
  enum { kOverA, kOverB, kUnderA, kUnderB, kAsymmetry, kTwist, kCoplanar, kLevel, kCounted, kTotals };
  float totals[kTotals][kSamples] = {}, least_distance[kSamples], least_color[kSamples], least_gap[kSamples],
        closest[kSamples];
  for (int l = 0; l < kSamples; ++l)
    least_distance[l] = least_color[l] = least_gap[l] = 1e18f, closest[l] = 0;
  for (int i = 0; i < kSamples; ++i) {
    const Macropixel m = scene.macropixels.items[a.region.sample(i)];
    RGBDSEG_SIMD
    for (int l = 0; l < kSamples; ++l) {
      const float dx = x[l] - m.point.x, dy = y[l] - m.point.y, dz = z[l] - m.point.z;
      const float both = m.solid > 0 ? solid[l] : 0.f,
                  distance = std::sqrt(dx * dx + dy * dy + dz * dz + 1e-12f), share = both / distance;
      const float over_a = (dx * m.normal.x + dy * m.normal.y + dz * m.normal.z) * share,
                  over_b = -(dx * nx[l] + dy * ny[l] + dz * nz[l]) * share;
      totals[kOverA][l] += greater(over_a, 0), totals[kOverB][l] += greater(over_b, 0);
      totals[kUnderA][l] += greater(-over_a, 0), totals[kUnderB][l] += greater(-over_b, 0);
      // Zero for two points of one plane, sphere or cylinder.
      totals[kAsymmetry][l] += std::abs(over_a - over_b);
      totals[kTwist][l] += share * std::abs(dx * (m.normal.y * nz[l] - m.normal.z * ny[l]) +
                                            dy * (m.normal.z * nx[l] - m.normal.x * nz[l]) +
                                            dz * (m.normal.x * ny[l] - m.normal.y * nx[l]));
      const float fold = square(nx[l] - m.normal.x) + square(ny[l] - m.normal.y) + square(nz[l] - m.normal.z);
      const float offset = (over_a - over_b) * distance / (2 * tolerance + 0.06f * distance);
      totals[kCoplanar][l] += both / square(1 + square(offset) + 12 * fold);
      const float rise = (dx * up.x + dy * up.y + dz * up.z) / (1.5f * tolerance);
      totals[kLevel][l] += both / square(1 + square(rise) + 12 * fold);
      totals[kCounted][l] += both;
      least_distance[l] = lesser(least_distance[l], both > 0 ? distance : 1e18f);
      least_color[l] =
          lesser(least_color[l], 0.5f * std::abs(light[l] - m.color.x) + std::abs(red[l] - m.color.y) +
                                     std::abs(yellow[l] - m.color.z));
      const float gap = square(u[l] - m.x) + square(v[l] - m.y);
      closest[l] = gap < least_gap[l] ? static_cast<float>(i) : closest[l];
      least_gap[l] = lesser(gap, least_gap[l]);
    }
  }
  const auto sum = [](const float* lanes) { return std::accumulate(lanes, lanes + kSamples, 0.f); };
  const auto least = [](const float* lanes) { return std::min_element(lanes, lanes + kSamples); };
  const float counted = sum(totals[kCounted]), share = 1 / greater(counted, 1);
  for (int t = 0; t < kCounted; ++t) row((t <= kOverB || t >= kCoplanar ? 10 : 5) * sum(totals[t]) * share);
  row(counted > 0 ? 30 * *least(least_distance) : 0, 0.005f * sum(least_color), 0.1f * *least(least_color));
  const int l = static_cast<int>(least(least_gap) - least_gap);
  return {&scene.macropixels.items[a.region.sample(static_cast<int>(closest[l]))],
          &scene.macropixels.items[b.region.sample(l)]};
}

// What lies between two points: an occluder leaves room for one object behind it, and empty space does not.
void describe_sight_line(const Graph& graph, Subject pair, Float3 from, Float3 to, Row& row) {
  const Surface& surface = graph.scene.surface;
  const bool has_depth = from.z > 0 && to.z > 0;
  float own = 0, ahead = 0, behind = 0, hole = 0, background = 0;
  for (int step = 0; step < kSightSteps; ++step) {
    const Float3 at = from + (to - from) * ((step + 0.5f) / kSightSteps);
    const int x = static_cast<int>(clamp(at.x + 0.5f, 0, surface.width - 1.f)),
              y = static_cast<int>(clamp(at.y + 0.5f, 0, surface.height - 1.f));
    const int macropixel = graph.scene.macropixels.index(x, y),
              region = macropixel < 0 ? -1 : graph.region_of[macropixel];
    const bool theirs = (region == pair.a) | (region == pair.b);
    const float nearness = surface.nearness(x, y), margin = 4 * surface.noise + 0.01f * at.z;
    const bool seen = !theirs & has_depth & (nearness > 0);
    own += theirs, hole += !theirs & (nearness <= 0);
    ahead += seen & (nearness > at.z + margin), behind += seen & (nearness < at.z - margin);
    background += theirs || region < 0 ? 0 : 1 - graph.regions[region].objectness();
  }
  constexpr float kShare = 3.f / kSightSteps;
  row(kShare * (kSightSteps - own), kShare * ahead, 2 * kShare * behind, kShare * hole,
      2 * kShare * background);
}

float nearness_of(Float3 point) { return point.z > 0 ? 1 / point.z : 0; }

float image_gap(const Reach& a, const Reach& b) {
  return greater(greater(-a[Reach::kLeft] - b[Reach::kRight], -b[Reach::kLeft] - a[Reach::kRight]),
                 greater(-a[Reach::kUp] - b[Reach::kDown], -b[Reach::kUp] - a[Reach::kDown]));
}

}  // namespace

Subject describe_pair(const Graph& graph, const Border& border, Row& row) {
  const bool in_order = graph.regions[border.a].area() <= graph.regions[border.b].area();
  const Subject pair{in_order ? border.a : border.b, in_order ? border.b : border.a};
  const Side a{graph.regions[pair.a], graph.shapes[pair.a]}, b{graph.regions[pair.b], graph.shapes[pair.b]};
  row.all(frame_traits(graph.scene));
  row.all(a.shape.traits);
  row.all(b.shape.traits);
  describe_border(border, in_order ? 1.f : -1.f, a, b, row);
  compare_colors(a.shape, b.shape, row);
  compare_outlines(a, b, row);
  compare_solids(a, b, row);
  return pair;
}

Subject describe_parts(const Graph& graph, const Border& border, Row& row) {
  const Subject pair = describe_pair(graph, border, row);
  const Side a{graph.regions[pair.a], graph.shapes[pair.a]}, b{graph.regions[pair.b], graph.shapes[pair.b]};
  row(border.sums[kLength] == 0, 2 * a.region.objectness() - 1, 2 * b.region.objectness() - 1,
      0.1f * image_gap(a.region.reach, b.region.reach));
  const auto [p, q] = compare_samples(graph.scene, a, b, row);
  describe_sight_line(graph, pair, {p->x, p->y, nearness_of(p->point)}, {q->x, q->y, nearness_of(q->point)},
                      row);
  describe_sight_line(graph, pair, {a.shape.ellipse.x, a.shape.ellipse.y, nearness_of(a.shape.centre)},
                      {b.shape.ellipse.x, b.shape.ellipse.y, nearness_of(b.shape.centre)}, row);
  return pair;
}

void link_nearby_parts(Graph& graph) {
  std::vector<int> parts;
  for (int r = 0; r < graph.size(); ++r) {
    if (graph.regions[r].objectness() > 0.3f && graph.regions[r].area() >= 20) parts.push_back(r);
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [&](int a, int b) { return graph.regions[a].area() > graph.regions[b].area(); });
  parts.resize(std::min<size_t>(parts.size(), kMostLinkedParts));
  Buffer<int32_t> rank(graph.size(), kMostLinkedParts);
  for (size_t i = 0; i < parts.size(); ++i) rank[parts[i]] = static_cast<int>(i);
  bool touching[kMostLinkedParts + 1][kMostLinkedParts + 1] = {};
  for (const Border& border : graph.borders)
    touching[rank[border.a]][rank[border.b]] = touching[rank[border.b]][rank[border.a]] = true;

  Buffer<Border> borders(graph.borders.size() + parts.size() * parts.size() / 2);
  Border* next = std::copy(graph.borders.begin(), graph.borders.end(), borders.begin());
  for (size_t i = 0; i < parts.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Region &a = graph.regions[parts[i]], &b = graph.regions[parts[j]];
      if (touching[i][j] ||
          image_gap(a.reach, b.reach) > 10 + std::sqrt(a.area()) + 0.6f * std::sqrt(b.area()))
        continue;
      *next++ = {std::min(parts[i], parts[j]), std::max(parts[i], parts[j]), {}, -8, 0};
    }
  }
  borders.shrink(next - borders.begin());
  graph.borders = std::move(borders);
}

}  // namespace rgbdseg::merge
