#include "merge/seeds.hpp"

namespace rgbdseg::merge {
namespace {

// A macropixel joins only its best neighbour, unless there is no doubt: among thousands of likely
// links one is wrong, and would leak.
constexpr float kLikely = 2.5f, kCertain = 6.5f;
constexpr float kSpeckArea = 3;

using Lanes = float[kBatch];

struct Side {
  Lanes area, solid, light, red, yellow, texture, x, y, z, nx, ny, nz, bend, roughness;

  void set(int l, const Macropixel& m) {
    area[l] = m.area, solid[l] = m.solid, texture[l] = m.texture, bend[l] = m.bend,
    roughness[l] = m.roughness;
    light[l] = m.color.x, red[l] = m.color.y, yellow[l] = m.color.z;
    x[l] = m.point.x, y[l] = m.point.y, z[l] = m.point.z;
    nx[l] = m.normal.x, ny[l] = m.normal.y, nz[l] = m.normal.z;
  }
};

// Sets the macropixel measures of one batch of borders, and their logits.
void judge_batch(const Scene& scene, Border* borders, int count, const Judge& judge) {
  Side a, b;
  alignas(64) Lanes measures[kMeasures];
  Subject subjects[kBatch];
  for (int l = 0; l < kBatch; ++l) {
    const Border& border = borders[std::min(l, count - 1)];
    a.set(l, scene.macropixels.items[border.a]), b.set(l, scene.macropixels.items[border.b]);
    for (int m = 0; m < kPixelMeasures; ++m) measures[m][l] = border.sums[m];
    subjects[l] = {border.a, border.b};
  }
  Batch batch;
  const Surface& surface = scene.surface;
  const float per_cell = 1.f / scene.macropixels.cell;
  constexpr int kOwnFeatures = 32;
  RGBDSEG_SIMD
  for (int l = 0; l < kBatch; ++l) {
    const float both = a.solid[l] * b.solid[l] > 0 ? 1.f : 0.f, per_length = 1 / measures[kLength][l];
    const float dx = b.x[l] - a.x[l], dy = b.y[l] - a.y[l], dz = b.z[l] - a.z[l];
    const float per_distance = both / std::sqrt(dx * dx + dy * dy + dz * dz + 1e-12f);
    const float over_a = dx * a.nx[l] + dy * a.ny[l] + dz * a.nz[l],
                over_b = -(dx * b.nx[l] + dy * b.ny[l] + dz * b.nz[l]);
    const float per_tolerance = both / surface.tolerance(greater(a.z[l], 0.01f));
    const float fold =
        both * std::sqrt(square(a.nx[l] - b.nx[l]) + square(a.ny[l] - b.ny[l]) + square(a.nz[l] - b.nz[l]));
    const float bulge = -(over_a + over_b) * per_distance, offset = std::abs(over_a - over_b);
    const float per_a = 1 / (a.light[l] + 30), per_b = 1 / (b.light[l] + 30), contrast = lesser(per_a, per_b);
    const float light_gap = std::abs(a.light[l] - b.light[l]) * contrast;
    const float tint_gap =
        std::abs(a.red[l] * per_a - b.red[l] * per_b) + std::abs(a.yellow[l] * per_a - b.yellow[l] * per_b);
    measures[kFold][l] = fold, measures[kBulge][l] = bulge, measures[kHollow][l] = greater(-bulge, 0);
    measures[kOffset][l] = offset * per_distance, measures[kColorGap][l] = lesser(light_gap + tint_gap, 1);
    const auto mean = [&](Measure m) { return measures[m][l] * per_length; };
    const float features[kOwnFeatures] = {measures[kLength][l] * per_cell,
                                          mean(kSolidLength),
                                          4 * mean(kJump),
                                          3 * mean(kShadowJump),
                                          5 * mean(kConvexity),
                                          4 * mean(kFarConvexity),
                                          3 * mean(kCrease),
                                          4 * mean(kLightStep),
                                          4 * mean(kChromaStep),
                                          2 * mean(kWideStep),
                                          10 * mean(kDarkLine),
                                          10 * mean(kPaleLine),
                                          4 * fold,
                                          5 * bulge,
                                          5 * offset * per_distance,
                                          0.4f * offset * per_tolerance,
                                          0.4f * greater(over_a, over_b) * per_tolerance,
                                          0.4f * lesser(over_a, over_b) * per_tolerance,
                                          12 * light_gap,
                                          15 * tint_gap,
                                          both,
                                          a.solid[l] + b.solid[l] > 0 ? 1.f : 0.f,
                                          lesser(a.area[l], b.area[l]) * per_cell * per_cell,
                                          20 * greater(a.texture[l], b.texture[l]) * contrast,
                                          20 * lesser(a.texture[l], b.texture[l]) * contrast,
                                          6 * greater(a.bend[l], b.bend[l]),
                                          greater(a.roughness[l], b.roughness[l]),
                                          (a.light[l] + b.light[l]) / 160 - 1.4f,
                                          1.5f * (a.red[l] * per_a + b.red[l] * per_b),
                                          1.5f * (a.yellow[l] * per_a + b.yellow[l] * per_b),
                                          both * (a.z[l] + b.z[l] - 2),
                                          both * (2 + a.nz[l] + b.nz[l])};
    RGBDSEG_UNROLL
    for (int f = 0; f < kOwnFeatures; ++f) batch.values[f][l] = features[f];
  }
  int features = kOwnFeatures;
  for (const float trait : frame_traits(scene)) std::fill_n(batch.values[features++], kBatch, trait);
  judge.answer(batch, features, subjects, count);

  RGBDSEG_SIMD
  for (int l = 0; l < kBatch; ++l) {
    measures[kSeedLogit][l] = clamp(batch.values[0][l], -8, 8);
    measures[kSeedDoubt][l] = 1 / (1 + fast_exp(batch.values[0][l]));
  }
  for (int l = 0; l < count; ++l) {
    Border& border = borders[l];
    for (int m = kPixelMeasures; m < kMeasures; ++m) border.sums[m] = measures[m][l] * border.sums[kLength];
    border.logit = border.best_seed_logit = batch.values[0][l];
  }
}

}  // namespace

UnionFind find_seeds(const Scene& scene, const std::vector<Buffer<Border>>& bands, const Judge& judge,
                     Team& team) {
  team.for_ranges(static_cast<int>(bands.size()), 1, [&](int band, int) {
    const int size = static_cast<int>(bands[band].size());
    for (int first = 0; first < size; first += kBatch)
      judge_batch(scene, &bands[band][first], std::min(kBatch, size - first), judge);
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
      if (border.logit > kCertain) sets.unite(border.a, border.b);
    }
  }
  for (int i = 0; i < count; ++i) {
    if (partner[i] >= 0 && (best[i] > kLikely || scene.macropixels.items[i].area <= kSpeckArea))
      sets.unite(i, partner[i]);
  }
  return sets;
}

}  // namespace rgbdseg::merge
