#include "merge/pairs.hpp"

namespace rgbdseg::merge {
namespace {

template <class AnyRow>
void describe_border(const BorderSums& border, float sign, const Profile& a, const Profile& b, AnyRow& row) {
  const float* sums = border.sums;
  const float length = sums[kLength], share = 1 / greater(length, 1);
  const auto mean = [&](Measure m) { return sums[m] * share; };
  const float per_solid = 1 / greater(sums[kSolidLength], 1);
  const float per_smooth = 1 / (1 + greater(sums[kSolidLength] - sums[kJump], 0));
  row.group("border", "Their border");
  row("ahead", 3, sign * sums[kAhead] * per_solid, "how far the smaller is in front, from -1 to 1");
  row("shadow_ahead", 3, sign * mean(kShadowAhead), "the same beside holes, taking them for shadows");
  row("hole_side", 1, sign * mean(kHoleSide),
      "the share with a hole on the smaller's side, less the other's");
  row("lighter", 1, sign * mean(kLighter), "how much lighter the smaller's side is");
  row("length", 0.1f, length, "its length");
  row("solid_share", 1, mean(kSolidLength), "the share with depth on both sides");
  row("jump", 4, sums[kJump] * per_solid, "the share with a step in depth");
  row("shadow_jump", 3, mean(kShadowJump), "the share with a step in depth across a hole");
  row("convexity", 6, sums[kConvexity] * per_smooth, "convexity, one pixel back");
  row("far_convexity", 4, sums[kFarConvexity] * per_smooth, "convexity, three pixels back");
  row("crease", 3, sums[kCrease] * per_solid, "the change of normal");
  row("light_step", 3, mean(kLightStep), "the step in light");
  row("chroma_step", 3, mean(kChromaStep), "the step in chroma");
  row("wide_step", 1.5f, mean(kWideStep), "the step in colour, one pixel back");
  row("dark_line", 10, mean(kDarkLine), "how much darker it is than both sides");
  row("pale_line", 10, mean(kPaleLine), "how much paler it is than both sides");
  row("fold", 3, mean(kFold), "the difference of the normals of the macropixels across it");
  row("bulge", 4, mean(kBulge), "the convexity between those macropixels");
  row("hollow", 8, mean(kHollow), "their concavity alone");
  row("offset", 4, mean(kOffset), "the step between their planes, over their distance");
  row("color_gap", 5, mean(kColorGap), "the difference of their colours");
  row("seed_logit", 0.5f, mean(kSeedLogit), "the seed network's mean logit");
  row("seed_doubt", 4, mean(kSeedDoubt), "the seed network's mean probability of a true border");
  row("best_seed_logit", 0.4f, border.best_seed_logit, "the seed network's greatest logit");
  row("share_of_smaller", 5, length / a.perimeter, "its share of the smaller's perimeter");
  row("share_of_larger", 5, length / b.perimeter, "its share of the larger's perimeter");
  row("relative_length", 1, length / std::sqrt(a.area), "its length over the root of the smaller's area");
}

template <class AnyRow>
void compare_colors(const Profile& a, const Profile& b, AnyRow& row) {
  const Float3 gap = a.color - b.color, tint = chromaticity(a.color) - chromaticity(b.color);
  float shared = 0;
  RGBDSEG_UNROLL
  for (int k = 0; k < kColorChannels; ++k) shared += a.root_histogram[k] * b.root_histogram[k];
  row.group("colors", "Their colours");
  row("lighter", 8, gap.x / (greater(a.color.x, b.color.x) + kBlackLevel), "how much lighter the smaller is");
  row("light_gap", 1, std::abs(gap.x) / (a.light_spread + b.light_spread + 3),
      "the gap in light, over its spread");
  row("red_gap", 15, std::abs(tint.y), "the gap in red against green");
  row("yellow_gap", 15, std::abs(tint.z), "the gap in yellow against blue");
  row("chroma_gap", 1, std::sqrt(square(gap.y) + square(gap.z)) / (a.chroma_spread + b.chroma_spread + 3),
      "the gap in chroma, over its spread");
  row("histogram_gap", 5, 1 - shared, "one less the Bhattacharyya coefficient of their channels");
}

template <class AnyRow>
void compare_outlines(const Ellipse& p, const Ellipse& q, const Ellipse& whole, AnyRow& row) {
  const float distance = std::sqrt(square(p.x - q.x) + square(p.y - q.y) + 1e-6f);
  const float dx = (p.x - q.x) / distance, dy = (p.y - q.y) / distance;
  const float lengths = std::sqrt(p.variance_along(dx, dy)) + std::sqrt(q.variance_along(dx, dy));
  const auto aim = [&](const Ellipse& e) { return e.variance_along(dx, dy) / (e.xx + e.yy) - 0.5f; };
  const auto width = [&](const Ellipse& e) { return e.variance_along(dy, -dx) + 0.5f; };
  row.group("outlines", "Their outlines");
  row("emptiness", 4, whole.emptiness, "how far their union is from a filled ellipse");
  row("emptiness_gain", 10, whole.emptiness - q.emptiness, "that, less the same for the larger");
  row("elongation", 1, whole.elongation, "the elongation of their union");
  row("distance", 1, distance / (lengths + 0.5f) - 1.5f,
      "the distance of their centres over their lengths, less 1.5");
  row("log_width_ratio", 1, rough_log2(width(p) / width(q)),
      "log2 of the ratio of their variances across the line between them");
  row("smaller_aim", 4, aim(p), "how far the smaller's long axis points at the larger");
  row("larger_aim", 4, aim(q), "how far the larger's long axis points at the smaller");
}

template <class AnyRow>
void compare_solids(const Profile& p, const Profile& q, const Reach& r, const Reach& s, AnyRow& row) {
  const float both = p.solid * q.solid;
  const Float3 gap = (p.centre - q.centre) * both;
  const float distance = length(gap) + 1e-6f, per_tolerance = both / lesser(p.tolerance, q.tolerance);
  const float over_b = dot(gap, q.normal), over_a = -dot(gap, p.normal);
  const auto deviation = [](const Profile& shape, Float3 along) {
    return std::sqrt(greater(shape.covariance.along(along), 0));
  };
  row.group("solids", "The two in space");
  row("fold", 3, both * length(p.normal - q.normal), "the difference of their normals");
  row("alignment", 2, dot(p.normal, q.normal), "the cosine between their normals");
  row("distance", 15, distance, "the distance of their centres");
  row("farther", 30, gap.z, "how much farther away the smaller is");
  row("smaller_over", 0.4f, over_b * per_tolerance,
      "the smaller's centre over the larger's plane, in tolerances");
  row("larger_over", 0.4f, over_a * per_tolerance,
      "the larger's centre over the smaller's plane, in tolerances");
  row("smaller_elevation", 3, over_b / distance, "the sine of the smaller's centre over the larger's plane");
  row("larger_elevation", 3, over_a / distance, "the sine of the larger's centre over the smaller's plane");
  row("smaller_spread", 0.4f, deviation(p, q.normal) * per_tolerance,
      "the smaller's deviation along the larger's normal, in tolerances");
  row("larger_spread", 0.4f, deviation(q, p.normal) * per_tolerance,
      "the larger's deviation along the smaller's normal, in tolerances");
  // Two faces of one box have the same length and middle along their common edge.
  const Float3 edge = unit(cross(p.normal, q.normal) + cross(unit(gap), q.normal) * 0.15f);
  const float a_length = deviation(p, edge) + 0.002f, b_length = deviation(q, edge) + 0.002f;
  row("log_edge_ratio", 2, both * rough_log2(a_length / b_length),
      "log2 of the ratio of their lengths along their common edge");
  row("edge_shift", 3, std::abs(dot(gap, edge)) / (a_length + b_length),
      "the shift of their centres along that edge, over their lengths");

  float beyond = -1e9f, within = -1e9f, apart = -1e9f, agreement = 0;
  RGBDSEG_UNROLL
  for (int d = 0; d < kDirections; ++d) {
    beyond = greater(beyond, r[d] - s[d]), within = greater(within, s[d] - r[d]);
    apart = greater(apart, -r[d] - s[(d + 4) % kDirections]);
    agreement += 1 / (1 + square(100 * (r[d] - s[d])));
  }
  const float top = r[Reach::kTop], bottom = -r[Reach::kBottom], other_top = s[Reach::kTop],
              other_bottom = -s[Reach::kBottom];
  row("beyond", 60, both * beyond, "how far the smaller's footprint reaches beyond the larger's");
  row("within", 60, both * within, "how far the larger's footprint reaches beyond the smaller's");
  row("apart", 60, both * apart, "the gap between their footprints");
  row("agreement", 0.3f, both * agreement, "in how many of eight directions their footprints end together");
  row("top_over_top", 60, both * (top - other_top), "the smaller's top over the larger's");
  row("bottom_over_bottom", 60, both * (bottom - other_bottom), "the smaller's bottom over the larger's");
  row("bottom_over_top", 60, both * (bottom - other_top), "the smaller's bottom over the larger's top");
  row("top_under_bottom", 60, both * (other_bottom - top), "the smaller's top under the larger's bottom");
}

struct PairLanes {
  void load(const Graph& graph, const Border* const* sources, const Subject* pairs) {
    borders.load([&](int l) -> const BorderSums* { return sources[l]; });
    smaller.load([&](int l) -> const Profile* { return &graph.shapes[pairs[l].a]; });
    larger.load([&](int l) -> const Profile* { return &graph.shapes[pairs[l].b]; });
    smaller_reach.load([&](int l) { return &graph.regions[pairs[l].a].reach; });
    larger_reach.load([&](int l) { return &graph.regions[pairs[l].b].reach; });
    for (int l = 0; l < kBatch; ++l) {
      ImageMoments m = graph.regions[pairs[l].a].image;
      m.add(graph.regions[pairs[l].b].image);
      area[l] = m.area, x[l] = m.x, y[l] = m.y, xx[l] = m.xx, xy[l] = m.xy, yy[l] = m.yy;
      sign[l] = pairs[l].a == sources[l]->a ? 1.f : -1.f;
    }
  }

  template <class AnyRow>
  void describe(int l, AnyRow& row) const {
    const Profile a = smaller[l], b = larger[l];
    describe_border(borders[l], sign[l], a, b, row);
    compare_colors(a, b, row);
    compare_outlines(a.ellipse, b.ellipse, Ellipse({area[l], x[l], y[l], xx[l], xy[l], yy[l]}), row);
    compare_solids(a, b, smaller_reach[l], larger_reach[l], row);
  }

  Lanewise<BorderSums, kBatch> borders;
  Lanewise<Profile, kBatch> smaller, larger;
  Lanewise<Reach, kBatch> smaller_reach, larger_reach;
  double area[kBatch], x[kBatch], y[kBatch], xx[kBatch], xy[kBatch],
      yy[kBatch];  // the moments of their union
  Lanes sign;      // -1 if the smaller is the border's b
};

}  // namespace

int describe_pairs(const Graph& graph, const Border* const* borders, int count, Batch& batch,
                   Subject* subjects) {
  int next = 0;
  vectorized([&] {
    const Border* sources[kBatch];
    for (int l = 0; l < kBatch; ++l) {
      const Border& border = *(sources[l] = borders[std::min(l, count - 1)]);
      const int ends[] = {border.a, border.b},
                swapped = graph.shapes[border.a].area > graph.shapes[border.b].area;
      subjects[l] = {ends[swapped], ends[1 - swapped]};
    }
    next = describe_frame(graph.scene, batch);
    next = copy_lanes(batch, next, [&](int l) { return &graph.shapes[subjects[l].a].features; });
    next = copy_lanes(batch, next, [&](int l) { return &graph.shapes[subjects[l].b].features; });
    PairLanes lanes;
    lanes.load(graph, sources, subjects);
    next = describe_lanes(batch, next, [&](int l, Row& row) { lanes.describe(l, row); });
  });
  for (int l = 0, first = next; graph.scene.hints && l < count; ++l) {
    Row row(batch, l, first);
    graph.scene.hints->describe_pair(graph.regions[subjects[l].a].hint, graph.regions[subjects[l].b].hint,
                                     row);
    next = row.count();
  }
  return next;
}

void list_pair_features(const Graph& graph, FeatureList& list) {
  describe_frame(graph.scene, list);
  list.group("smaller", "The smaller region");
  describe_region(graph.regions[0], graph.shapes[0], graph.scene, list);
  list.group("larger", "The larger region");
  describe_region(graph.regions[0], graph.shapes[0], graph.scene, list);
  PairLanes().describe(0, list);
  if (graph.scene.hints) graph.scene.hints->describe_pair({}, {}, list);
}

}  // namespace rgbdseg::merge
