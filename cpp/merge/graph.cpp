#include "merge/graph.hpp"

#include <limits>

#include "grid/sort.hpp"

namespace rgbdseg::merge {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr int kRegionsPerTask = 48;

// A border, and the regions that it will lie between.
struct Piece {
  Piece() = default;
  Piece(const Border& source, int new_a, int new_b, float new_logit)
      : border(&source),
        a(std::min(new_a, new_b)),
        b(std::max(new_a, new_b)),
        sign(new_a < new_b ? 1.f : -1.f),
        logit(new_logit) {}

  float sum(int measure) const { return border->sums[measure] * (measure < kSignedMeasures ? sign : 1.f); }

  const Border* border;
  int32_t a, b;
  float sign, logit;
};

// Shrinks `borders` to one for each pair of regions, in order of a. One that has several pieces is not judged
// yet.
void join_pieces(const Buffer<Piece>& pieces, int regions, Buffer<Border>& borders) {
  const Buffer<Piece> sorted(pieces.size());
  counting_sort(
      pieces.data(), pieces.size(), regions, [](const Piece& piece) { return piece.a; }, sorted.data());
  // Pieces are first listed as new or not, since a branch on that would be a coin toss.
  struct Place {
    int32_t a, index;
  };
  const Buffer<Place> latest(regions, {-1, 0});
  const Buffer<const Piece*> firsts(pieces.size()), others(pieces.size());
  const Buffer<int32_t> targets(pieces.size());
  int count = 0, repeats = 0;
  for (const Piece& piece : sorted) {
    Place& place = latest[piece.b];
    const int is_new = place.a != piece.a;
    firsts[count] = others[repeats] = &piece, targets[repeats] = place.index;
    place = {piece.a, place.index + is_new * (count - place.index)};
    count += is_new, repeats += 1 - is_new;
  }

  borders.shrink(count);
  for (int i = 0; i < count; ++i) {
    const Piece piece = *firsts[i];
    Border& border = borders[i] = *piece.border;
    for (int m = 0; m < kSignedMeasures; ++m) border.sums[m] = piece.sum(m);
    border.logit = piece.logit, border.a = piece.a, border.b = piece.b;
  }
  for (int i = 0; i < repeats; ++i) {
    const Piece piece = *others[i];
    Border& border = borders[targets[i]];
    RGBDSEG_SIMD
    for (int m = 0; m < kSignedMeasures; ++m) border.sums[m] += piece.sum(m);
    RGBDSEG_SIMD
    for (int m = kSignedMeasures; m < kMeasures; ++m) border.sums[m] += piece.border->sums[m];
    border.best_seed_logit = greater(border.best_seed_logit, piece.border->best_seed_logit);
    border.logit = kUnknown;
  }
}

}  // namespace

Graph::Graph(const Scene& scene, const UnionFind& sets, const std::vector<Buffer<Border>>& bands,
             ThreadPool& pool)
    : scene(scene), region_of(sets.size()) {
  Buffer<int32_t> number(sets.number(region_of.data()), -1);
  int count = 0;
  for (int i = 0; i < sets.size(); ++i) {
    int32_t& region = number[region_of[i]];
    const bool empty = scene.macropixels.items[i].area == 0;
    if (!empty && region < 0) region = count++;
    region_of[i] = empty ? -1 : region;
  }
  shapes = Buffer<Shape>(count), judged_area_ = Buffer<float>(count), regions = Buffer<Region>(count);

  const Buffer<int32_t> all(sets.size()), members(sets.size());
  std::iota(all.begin(), all.end(), 0);
  const auto key = [&](int macropixel) { return region_of[macropixel] + 1; };
  const Buffer<int32_t> starts = counting_sort(all.data(), members.size(), count + 1, key, members.data());
  const auto gather_regions = [&](int begin) {
    for (int r = begin; r < std::min(count, begin + kRegionsPerTask); ++r)
      regions[r].gather(&members[starts[r]], starts[r + 1] - starts[r], scene);
  };
  const auto gather_borders = [&] {
    size_t most = 0, kept = 0;
    for (const auto& band : bands) most += band.size();
    Buffer<Piece> pieces(most);
    for (const auto& band : bands) {
      for (const Border& border : band) {
        pieces[kept] = {border, region_of[border.a], region_of[border.b], kUnknown};
        kept += region_of[border.a] != region_of[border.b];
      }
    }
    pieces.shrink(kept);
    borders = Buffer<Border>(kept);
    join_pieces(pieces, count, borders);
  };
  pool.for_ranges(1 + ceil_div(count, kRegionsPerTask), 1, [&](int part, int) {
    part ? gather_regions((part - 1) * kRegionsPerTask) : gather_borders();
  });

  for (const Border& border : borders) {
    regions[border.a].add_outline(border, true, 1);
    regions[border.b].add_outline(border, false, 1);
  }
  for (int r = 0; r < count; ++r) judged_area_[r] = regions[r].area();
  measure_shapes(pool);
}

void Graph::contract(const UnionFind& sets, ThreadPool& pool) {
  Buffer<int32_t> renamed(size());
  const int count = sets.number(renamed.data());
  if (count == size()) return;
  Buffer<float> area(count, 0), judged_area(count, 0);
  Buffer<int32_t> members(count, 0);
  for (int r = 0; r < size(); ++r) {
    const int to = renamed[r];
    area[to] += shapes[r].area, judged_area[to] = greater(judged_area[to], judged_area_[r]), ++members[to];
  }
  Buffer<uint8_t> outdated(size());
  for (int r = 0; r < size(); ++r) {
    const int to = renamed[r];
    outdated[r] = (area[to] > kTellingGrowth * judged_area[to]) | (2 * shapes[r].area < area[to]);
  }
  for (int r = 0; r < count; ++r)
    judged_area_[r] = area[r] > kTellingGrowth * judged_area[r] ? area[r] : judged_area[r];

  Buffer<Border> joined(borders.size());
  const auto contract_borders = [&] {
    Buffer<Piece> pieces(borders.size());
    size_t kept = 0;
    for (const Border& border : borders) {
      const float logits[] = {border.logit, kUnknown};
      pieces[kept] = {border, renamed[border.a], renamed[border.b],
                      logits[outdated[border.a] | outdated[border.b]]};
      kept += renamed[border.a] != renamed[border.b];
    }
    pieces.shrink(kept);
    join_pieces(pieces, count, joined);
    for (int32_t& region : region_of) region = region < 0 ? -1 : renamed[region];
  };
  const auto contract_regions = [&] {
    // A set's number is never above its first member's, so this can work in place.
    for (int r = 0, next = 0; r < size(); ++r) {
      const int to = renamed[r];
      if (to != next) {
        regions[to].add(regions[r]);
      } else if (next++ != r) {
        regions[to] = regions[r];
        if (members[to] == 1) shapes[to] = shapes[r];
      }
    }
    for (const Border& border : borders) {
      if (renamed[border.a] != renamed[border.b]) continue;
      for (const bool as_a : {true, false}) regions[renamed[border.a]].add_outline(border, as_a, -1);
    }
  };
  pool.for_ranges(2, 1, [&](int part, int) { part ? contract_borders() : contract_regions(); });
  borders = std::move(joined);
  regions.shrink(count), shapes.shrink(count);
  pool.for_ranges(count, kRegionsPerTask, [&](int begin, int end) {
    for (int r = begin; r < end; ++r) {
      if (members[r] > 1) shapes[r].measure(regions[r], scene);
    }
  });
}

void Graph::remeasure(ThreadPool& pool) {
  for (Region& region : regions) region.reach = Reach::none();
  sum_reaches(scene, region_of.data(), regions.data());
  measure_shapes(pool);
  forget_logits();
}

void Graph::measure_shapes(ThreadPool& pool) {
  pool.for_ranges(size(), kRegionsPerTask, [&](int begin, int end) {
    for (int r = begin; r < end; ++r) shapes[r].measure(regions[r], scene);
  });
}

void Graph::forget_logits() {
  for (Border& border : borders) border.logit = kUnknown;
}

}  // namespace rgbdseg::merge
