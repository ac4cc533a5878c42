#include "merge/seeds.hpp"

namespace rgbdseg::merge {
namespace {

// A batch of borders, and the macropixels on their two sides.
struct BorderLanes {
  Lanewise<Macropixel, kBatch> firsts, seconds;
  Lanewise<BorderSums, kBatch> borders;

  // Also sets the lane's measures between macropixels.
  template <class AnyRow>
  void describe(const Surface& surface, float per_cell, int l, AnyRow& row) {
    const Macropixel a = firsts[l], b = seconds[l];
    auto& measures = borders.fields;
    const float both = a.solid * b.solid > 0 ? 1.f : 0.f, per_length = 1 / measures[kLength][l];
    const Float3 gap = b.point - a.point;
    const float per_distance = both / std::sqrt(dot(gap, gap) + 1e-12f);
    const float over_a = dot(gap, a.normal), over_b = -dot(gap, b.normal);
    const float per_tolerance = both / surface.tolerance(greater(a.point.z, 0.01f));
    const float fold = both * length(a.normal - b.normal);
    const float bulge = -(over_a + over_b) * per_distance, offset = std::abs(over_a - over_b);
    const float per_a = 1 / (a.color.x + kBlackLevel), per_b = 1 / (b.color.x + kBlackLevel),
                contrast = lesser(per_a, per_b);
    const float light_gap = std::abs(a.color.x - b.color.x) * contrast;
    const float tint_gap =
        std::abs(a.color.y * per_a - b.color.y * per_b) + std::abs(a.color.z * per_a - b.color.z * per_b);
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
    row("either_solid", 1, a.solid + b.solid > 0 ? 1.f : 0.f, "whether either has depth");
    row("least_area", 1, lesser(a.area, b.area) * per_cell * per_cell, "the lesser area, in cells");
    row("most_texture", 20, greater(a.texture, b.texture) * contrast,
        "the greater deviation of light, over light");
    row("least_texture", 20, lesser(a.texture, b.texture) * contrast, "the lesser such deviation");
    row("bend", 6, greater(a.bend, b.bend), "the greater deviation of normals");
    row("roughness", 1, greater(a.roughness, b.roughness),
        "the greater residual of plane fits, over the noise");
    row("light", 1, (a.color.x + b.color.x) / 160 - 1.4f, "mean light over 80, less 1.4");
    row("red", 1.5f, a.color.y * per_a + b.color.y * per_b, "the sum of red against green, over light");
    row("yellow", 1.5f, a.color.z * per_a + b.color.z * per_b, "the sum of yellow against blue, over light");
    row("depth", 1, both * (a.point.z + b.point.z - 2), "the sum of their depths, less 2");
    row("slant", 1, both * (2 + a.normal.z + b.normal.z), "how far their normals turn from the optical axis");
  }
};

// Sets the macropixel measures of one batch of borders, and their logits.
void judge_batch(const Scene& scene, Border* borders, int count, const Classifier& classifier) {
  BorderLanes lanes;
  auto& measures = lanes.borders.fields;
  const auto border = [=](int l) { return borders + std::min(l, count - 1); };
  Subject subjects[kBatch];
  for (int l = 0; l < kBatch; ++l) subjects[l] = {border(l)->a, border(l)->b};
  lanes.firsts.load([&](int l) { return &scene.macropixels.items[subjects[l].a]; });
  lanes.seconds.load([&](int l) { return &scene.macropixels.items[subjects[l].b]; });
  to_lanes<kPixelMeasures>(
      kBatch, [&](int l) { return border(l)->sums; }, [&](int m) { return measures[m]; });
  prefetch(borders + count, kBatch);
  Batch batch;
  const Surface& surface = scene.surface;
  const float per_cell = 1.f / scene.macropixels.cell;
  describe_lanes(batch, describe_frame(scene, batch),
                 [&](int l, Row& row) { lanes.describe(surface, per_cell, l, row); });
  for (int l = 0; scene.hints && l < count; ++l) {
    Row row(batch, l, classifier.network.first_hint);
    scene.hints->describe_neighbours(scene.hints->of(borders[l].a), scene.hints->of(borders[l].b), row);
  }
  classifier.evaluate(batch, subjects, count);

  RGBDSEG_SIMD
  for (int l = 0; l < kBatch; ++l) {
    const float logit = batch.values[0][l];
    measures[kSeedLogit][l] = clamp(logit, -kLogitLimit, kLogitLimit);
    measures[kSeedDoubt][l] = 1 / (1 + fast_exp(logit));
    RGBDSEG_UNROLL
    for (int m = kPixelMeasures; m < kMeasures; ++m) measures[m][l] *= measures[kLength][l];
    measures[kMeasures][l] = logit;  // best_seed_logit
  }
  // Spare lanes repeat the last border, but the network has not judged them.
  BorderSums spare;
  from_lanes<kMeasures + 1 - kPixelMeasures>(
      count, [&](int l) { return (l < count ? borders[l] : spare).sums + kPixelMeasures; },
      [&](int m) { return measures[kPixelMeasures + m]; });
  for (int l = 0; l < count; ++l) borders[l].logit = batch.values[0][l];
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
  struct Choice {
    float logit;
    int32_t partner;
  };
  const Buffer<Choice> best(count, {-1e9f, -1});
  // Both avoid branches, which would be coin tosses.
  const auto find_best = [&](const Buffer<Border>& band) {
    for (const Border& border : band) {
      const auto offer = [logit = border.logit](Choice& choice, int partner) {
        choice.partner += (logit > choice.logit) * (partner - choice.partner);
        choice.logit = greater(choice.logit, logit);
      };
      offer(best[border.a], border.b), offer(best[border.b], border.a);
    }
  };
  const auto join_certain = [&](const Buffer<Border>& band) {
    const Buffer<const Border*> certain(band.size());
    int found = 0;
    for (const Border& border : band) certain[found] = &border, found += border.logit > kCertainLogit;
    for (int i = 0; i < found; ++i) sets.unite(certain[i]->a, certain[i]->b);
  };
  pool.for_each(2, [&](int part) {
    for (const auto& band : bands) part ? find_best(band) : join_certain(band);
  });
  for (int i = 0; i < count; ++i) {
    const auto [logit, partner] = best[i];
    if (partner >= 0 && (logit > kLikelyLogit || scene.macropixels.items[i].area <= kSpeckArea))
      sets.unite(i, partner);
  }
  return sets;
}

}  // namespace rgbdseg::merge
