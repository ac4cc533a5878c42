#include "merge/parts.hpp"

#include <algorithm>

#include "merge/pairs.hpp"

namespace rgbdseg::merge {
namespace {

struct Side {
  Side(const Graph& graph, int index) : region(graph.regions[index]), shape(graph.shapes[index]) {}

  const Region& region;
  const Shape& shape;
};

// Compares sampled macropixels of the two, each with each. Returns the closest two in the image.
template <class AnyRow>
std::pair<const Macropixel*, const Macropixel*> compare_samples(const Scene& scene, Side a, Side b,
                                                                AnyRow& row) {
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
  const auto mean = [&](int total) { return sum(totals[total]) * share; };
  row.group("samples", "Pairs of macropixels drawn from the two");
  row("over_smaller", 10, mean(kOverA), "the mean sine of the larger's over the plane of the smaller's");
  row("over_larger", 10, mean(kOverB), "the mean sine of the smaller's over the plane of the larger's");
  row("under_smaller", 5, mean(kUnderA), "the mean sine of the larger's under the plane of the smaller's");
  row("under_larger", 5, mean(kUnderB), "the mean sine of the smaller's under the plane of the larger's");
  row("asymmetry", 5, mean(kAsymmetry), "how far they are from one plane, sphere or cylinder");
  row("twist", 5, mean(kTwist), "the twist of their normals about the line between them");
  row("coplanar", 10, mean(kCoplanar), "the share that lie in one plane");
  row("level", 10, mean(kLevel), "the share that are parallel and at one height");
  row("least_distance", 30, counted > 0 ? *least(least_distance) : 0, "the least distance in space");
  row("color_gaps", 0.005f, sum(least_color),
      "the sum of the gaps from the larger's colours to the closest of the smaller's");
  row("least_color_gap", 0.1f, *least(least_color), "the least of those gaps");
  const int l = static_cast<int>(least(least_gap) - least_gap);
  return {&scene.macropixels.items[a.region.sample(static_cast<int>(closest[l]))],
          &scene.macropixels.items[b.region.sample(l)]};
}

// What lies between two points: an occluder leaves room for one object behind it, and empty space does not.
template <class AnyRow>
void describe_sight_line(const Graph& graph, Subject pair, Float3 from, Float3 to, AnyRow& row) {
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
    const float inverse_depth = surface.pixels(x, y).inverse_depth, margin = 4 * surface.noise + 0.01f * at.z;
    const bool seen = !theirs & has_depth & (inverse_depth > 0);
    own += theirs, hole += !theirs & (inverse_depth <= 0);
    ahead += seen & (inverse_depth > at.z + margin), behind += seen & (inverse_depth < at.z - margin);
    background += theirs || region < 0 ? 0 : 1 - graph.regions[region].objectness();
  }
  constexpr float kShare = 1.f / kSightSteps;
  row("foreign", 3, kShare * (kSightSteps - own), "the share in neither region");
  row("ahead", 3, kShare * ahead, "the share hidden by something nearer");
  row("behind", 6, kShare * behind, "the share where something farther is seen");
  row("hole", 3, kShare * hole, "the share without depth");
  row("background", 6, kShare * background, "the share that is background");
}

float inverse_depth_of(Float3 point) { return point.z > 0 ? 1 / point.z : 0; }

float image_gap(const Reach& a, const Reach& b) {
  return greater(greater(-a[Reach::kLeft] - b[Reach::kRight], -b[Reach::kLeft] - a[Reach::kRight]),
                 greater(-a[Reach::kUp] - b[Reach::kDown], -b[Reach::kUp] - a[Reach::kDown]));
}

template <class AnyRow>
void describe_as_parts(const Graph& graph, const Border& border, Subject pair, AnyRow& row) {
  const Side a(graph, pair.a), b(graph, pair.b);
  row.group("parts", "The two as parts");
  row("apart", 1, border.sums[kLength] == 0, "whether they do not touch");
  row("smaller_objectness", 2, a.region.objectness() - 0.5f, "the smaller's objectness, less a half");
  row("larger_objectness", 2, b.region.objectness() - 0.5f, "the larger's objectness, less a half");
  row("image_gap", 0.1f, image_gap(a.region.reach, b.region.reach),
      "the gap between their boxes in the image");
  const auto [p, q] = compare_samples(graph.scene, a, b, row);
  row.group("shortest_line", "The line between their closest samples");
  describe_sight_line(graph, pair, {p->x, p->y, inverse_depth_of(p->point)},
                      {q->x, q->y, inverse_depth_of(q->point)}, row);
  row.group("centre_line", "The line between their centres");
  describe_sight_line(graph, pair, {a.shape.ellipse.x, a.shape.ellipse.y, inverse_depth_of(a.shape.centre)},
                      {b.shape.ellipse.x, b.shape.ellipse.y, inverse_depth_of(b.shape.centre)}, row);
}

}  // namespace

int describe_parts(const Graph& graph, const Border* const* borders, int count, Batch& batch,
                   Subject* subjects) {
  const int first = describe_pairs(graph, borders, count, batch, subjects);
  int next = first;
  vectorized([&] {
    for (int l = 0; l < count; ++l) {
      Row row(batch, l, first);
      describe_as_parts(graph, *borders[l], subjects[l], row);
      next = row.count();
    }
  });
  return next;
}

void list_part_features(const Graph& graph, FeatureList& list) {
  list_pair_features(graph, list);
  describe_as_parts(graph, Border{}, {0, 0}, list);
}

void link_nearby_parts(Graph& graph) {
  std::vector<int> parts;
  for (int r = 0; r < graph.size(); ++r) {
    if (graph.regions[r].objectness() > kLeastPartObjectness && graph.regions[r].area() >= kLeastPartArea)
      parts.push_back(r);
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
      *next++ = {{{}, -kLogitLimit}, 0, std::min(parts[i], parts[j]), std::max(parts[i], parts[j])};
    }
  }
  borders.shrink(next - borders.begin());
  graph.borders = std::move(borders);
}

}  // namespace rgbdseg::merge
