#include "merge/seeds.hpp"

namespace rgbdseg::merge {
namespace {

struct MacropixelLanes {
  Lanes area, solid, light, red, yellow, texture, x, y, z, nx, ny, nz, bend, roughness;

  void set(int l, const Macropixel& m) {
    area[l] = m.area, solid[l] = m.solid, texture[l] = m.texture, bend[l] = m.bend,
    roughness[l] = m.roughness;
    light[l] = m.color.x, red[l] = m.color.y, yellow[l] = m.color.z;
    x[l] = m.point.x, y[l] = m.point.y, z[l] = m.point.z;
    nx[l] = m.normal.x, ny[l] = m.normal.y, nz[l] = m.normal.z;
  }
};

// A batch of borders, and the macropixels on their two sides.
struct BorderLanes {
  MacropixelLanes a, b;
  alignas(64) Lanes measures[kMeasures];

  // Also sets the lane's measures between macropixels.
  template <class AnyRow>
  void describe(const Surface& surface, float per_cell, int l, AnyRow& row) {
    const float both = a.solid[l] * b.solid[l] > 0 ? 1.f : 0.f, per_length = 1 / measures[kLength][l];
    const float dx = b.x[l] - a.x[l], dy = b.y[l] - a.y[l], dz = b.z[l] - a.z[l];
    const float per_distance = both / std::sqrt(dx * dx + dy * dy + dz * dz + 1e-12f);
    const float over_a = dx * a.nx[l] + dy * a.ny[l] + dz * a.nz[l],
                over_b = -(dx * b.nx[l] + dy * b.ny[l] + dz * b.nz[l]);
    const float per_tolerance = both / surface.tolerance(greater(a.z[l], 0.01f));
    const float fold =
        both * std::sqrt(square(a.nx[l] - b.nx[l]) + square(a.ny[l] - b.ny[l]) + square(a.nz[l] - b.nz[l]));
    const float bulge = -(over_a + over_b) * per_distance, offset = std::abs(over_a - over_b);
    const float per_a = 1 / (a.light[l] + kBlackLevel), per_b = 1 / (b.light[l] + kBlackLevel),
                contrast = lesser(per_a, per_b);
    const float light_gap = std::abs(a.light[l] - b.light[l]) * contrast;
    const float tint_gap =
        std::abs(a.red[l] * per_a - b.red[l] * per_b) + std::abs(a.yellow[l] * per_a - b.yellow[l] * per_b);
    measures[kFold][l] = fold, measures[kBulge][l] = bulge, measures[kHollow][l] = greater(-bulge, 0);
    measures[kOffset][l] = offset * per_distance, measures[kColorGap][l] = lesser(light_gap + tint_gap, 1);
    const auto mean = [&](Measure m) { return measures[m][l] * per_length; };
    row.group("border", "Their border");
    row("length_in_cells", 1, measures[kLength][l] * per_cell, "its length, in cells");
    row("solid_share", 1, mean(kSolidLength), "the share with depth on both sides");
    row("jump", 4, mean(kJump), "the share with a step in depth");
    row("shadow_jump", 3, mean(kShadowJump), "the share with a step in depth across a hole");
    row("convexity", 5, mean(kConvexity), "convexity, one pixel back");
    row("far_convexity", 4, mean(kFarConvexity), "convexity, three pixels back");
    row("crease", 3, mean(kCrease), "the change of normal");
    row("light_step", 4, mean(kLightStep), "the step in light");
    row("chroma_step", 4, mean(kChromaStep), "the step in chroma");
    row("wide_step", 2, mean(kWideStep), "the step in colour, one pixel back");
    row("dark_line", 10, mean(kDarkLine), "how much darker it is than both sides");
    row("pale_line", 10, mean(kPaleLine), "how much paler it is than both sides");
    row.group("macropixels", "The two macropixels");
    row("fold", 4, fold, "the difference of their normals");
    row("bulge", 5, bulge, "the convexity between them");
    row("offset", 5, offset * per_distance, "the step between their planes, over their distance");
    row("step", 0.4f, offset * per_tolerance, "the step between their planes, in tolerances");
    row("most_over", 0.4f, greater(over_a, over_b) * per_tolerance,
        "the greater height of one over the other's plane, in tolerances");
    row("least_over", 0.4f, lesser(over_a, over_b) * per_tolerance, "the lesser such height");
    row("light_gap", 12, light_gap, "the gap in light, over light");
    row("tint_gap", 15, tint_gap, "the gap in chromaticity");
    row("both_solid", 1, both, "whether both have depth");
    row("either_solid", 1, a.solid[l] + b.solid[l] > 0 ? 1.f : 0.f, "whether either has depth");
    row("least_area", 1, lesser(a.area[l], b.area[l]) * per_cell * per_cell, "the lesser area, in cells");
    row("most_texture", 20, greater(a.texture[l], b.texture[l]) * contrast,
        "the greater deviation of light, over light");
    row("least_texture", 20, lesser(a.texture[l], b.texture[l]) * contrast, "the lesser such deviation");
    row("bend", 6, greater(a.bend[l], b.bend[l]), "the greater deviation of normals");
    row("roughness", 1, greater(a.roughness[l], b.roughness[l]),
        "the greater residual of plane fits, over the noise");
    row("light", 1, (a.light[l] + b.light[l]) / 160 - 1.4f, "mean light over 80, less 1.4");
    row("red", 1.5f, a.red[l] * per_a + b.red[l] * per_b, "the sum of red against green, over light");
    row("yellow", 1.5f, a.yellow[l] * per_a + b.yellow[l] * per_b,
        "the sum of yellow against blue, over light");
    row("depth", 1, both * (a.z[l] + b.z[l] - 2), "the sum of their depths, less 2");
    row("slant", 1, both * (2 + a.nz[l] + b.nz[l]), "how far their normals turn from the optical axis");
  }
};

// Sets the macropixel measures of one batch of borders, and their logits.
void judge_batch(const Scene& scene, Border* borders, int count, const Classifier& classifier) {
  BorderLanes lanes;
  auto& measures = lanes.measures;
  Subject subjects[kBatch];
  for (int l = 0; l < kBatch; ++l) {
    const Border& border = borders[std::min(l, count - 1)];
    lanes.a.set(l, scene.macropixels.items[border.a]), lanes.b.set(l, scene.macropixels.items[border.b]);
    for (int m = 0; m < kPixelMeasures; ++m) measures[m][l] = border.sums[m];
    subjects[l] = {border.a, border.b};
  }
  Batch batch;
  Row shared(batch, 0);
  describe_frame(scene, shared);
  for (int f = 0; f < shared.count(); ++f) std::fill_n(batch.values[f] + 1, kBatch - 1, batch.values[f][0]);
  const Surface& surface = scene.surface;
  const float per_cell = 1.f / scene.macropixels.cell;
  describe_lanes(batch, shared.count(), [&](int l, Row row) { lanes.describe(surface, per_cell, l, row); });
  for (int l = 0; scene.hints && l < count; ++l) {
    Row row(batch, l, classifier.network.first_hint);
    scene.hints->describe_neighbours(scene.hints->of(borders[l].a), scene.hints->of(borders[l].b), row);
  }
  classifier.evaluate(batch, subjects, count);

  RGBDSEG_SIMD
  for (int l = 0; l < kBatch; ++l) {
    measures[kSeedLogit][l] = clamp(batch.values[0][l], -kLogitLimit, kLogitLimit);
    measures[kSeedDoubt][l] = 1 / (1 + fast_exp(batch.values[0][l]));
  }
  for (int l = 0; l < count; ++l) {
    Border& border = borders[l];
    for (int m = kPixelMeasures; m < kMeasures; ++m) border.sums[m] = measures[m][l] * border.sums[kLength];
    border.logit = border.best_seed_logit = batch.values[0][l];
  }
}

}  // namespace

void list_seed_features(const Scene& scene, FeatureList& list) {
  describe_frame(scene, list);
  BorderLanes().describe(scene.surface, 1, 0, list);
  if (scene.hints) scene.hints->describe_neighbours({}, {}, list);
}

UnionFind find_seeds(const Scene& scene, const std::vector<Buffer<Border>>& bands,
                     const Classifier& classifier, ThreadPool& pool) {
  pool.for_ranges(static_cast<int>(bands.size()), 1, [&](int band, int) {
    const int size = static_cast<int>(bands[band].size());
    for (int first = 0; first < size; first += kBatch)
      judge_batch(scene, &bands[band][first], std::min(kBatch, size - first), classifier);
  });

  const int count = scene.macropixels.size();
  UnionFind sets(count);
  Buffer<float> best(count, -1e9f);
  Buffer<int32_t> partner(count, -1);
  for (const auto& band : bands) {
    for (const Border& border : band) {
      for (const auto& [own, other] : {std::pair(border.a, border.b), std::pair(border.b, border.a)}) {
        partner[own] = border.logit > best[own] ? other : partner[own];
        best[own] = greater(best[own], border.logit);
      }
      if (border.logit > kCertainLogit) sets.unite(border.a, border.b);
    }
  }
  for (int i = 0; i < count; ++i) {
    if (partner[i] >= 0 && (best[i] > kLikelyLogit || scene.macropixels.items[i].area <= kSpeckArea))
      sets.unite(i, partner[i]);
  }
  return sets;
}

}  // namespace rgbdseg::merge
