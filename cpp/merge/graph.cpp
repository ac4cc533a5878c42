#include "merge/graph.hpp"

#include <limits>

#include "grid/sort.hpp"

namespace rgbdseg::merge {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr int kRegionsPerTask = 48;

}  // namespace

Graph::Graph(const Scene& scene, const UnionFind& sets, const std::vector<Buffer<Border>>& bands,
             ThreadPool& pool)
    : scene(scene), region_of(sets.size()) {
  Buffer<int32_t> number(sets.number(region_of.data()), -1), members(sets.size());
  int count = 0, filled = 0;
  for (int i = 0; i < sets.size(); ++i) {
    int32_t& region = number[region_of[i]];
    if (scene.macropixels.items[i].area > 0) {
      if (region < 0) region = count++;
      members[filled++] = i;
    }
    region_of[i] = region;
  }
  regions = Buffer<Region>(count), shapes = Buffer<Shape>(count), judged_area_ = Buffer<float>(count);

  const auto gather_regions = [&] {
    std::fill(regions.begin(), regions.end(), Region());
    for (int i = 0; i < filled; ++i) regions[region_of[members[i]]].add(members[i], scene);
  };
  size_t most = 0;
  for (const auto& band : bands) most += band.size();
  borders = Buffer<Border>(most);
  const auto gather_borders = [&] {
    size_t kept = 0;
    for (const auto& band : bands) {
      for (const Border& border : band) {
        if (region_of[border.a] == region_of[border.b]) continue;
        borders[kept] = border;
        borders[kept].logit = kUnknown;
        borders[kept++].rename(region_of[border.a], region_of[border.b]);
      }
    }
    borders.shrink(kept);
    combine_parallel_borders();
  };
  pool.for_ranges(2, 1, [&](int part, int) { part ? gather_borders() : gather_regions(); });

  for (const Border& border : borders) {
    regions[border.a].add_outline(border, true, 1);
    regions[border.b].add_outline(border, false, 1);
  }
  pool.for_ranges(count, kRegionsPerTask, [&](int begin, int end) {
    for (int r = begin; r < end; ++r)
      shapes[r] = Shape(regions[r], scene), judged_area_[r] = regions[r].area();
  });
}

void Graph::combine_parallel_borders() {
  merge_parallel_edges(borders, size(), [](Border& kept, const Border& twin) {
    for (int m = 0; m < kMeasures; ++m) kept.sums[m] += twin.sums[m];
    kept.best_seed_logit = greater(kept.best_seed_logit, twin.best_seed_logit);
    kept.logit = kUnknown;
  });
}

void Graph::contract(const UnionFind& sets, ThreadPool& pool) {
  Buffer<int32_t> renamed(size());
  const int count = sets.number(renamed.data());
  if (count == size()) return;
  Buffer<float> old_area(size());
  for (int r = 0; r < size(); ++r) old_area[r] = regions[r].area();
  // A set's number is never above its first member's, so this can work in place.
  Buffer<uint8_t> merged(count, 0), outdated(count);
  for (int r = 0, next = 0; r < size(); ++r) {
    const int to = renamed[r];
    if (to == next) {
      if (next++ != r) regions[to] = regions[r], shapes[to] = shapes[r], judged_area_[to] = judged_area_[r];
    } else {
      regions[to].add(regions[r]);
      judged_area_[to] = greater(judged_area_[to], judged_area_[r]);
      merged[to] = true;
    }
  }

  regions.shrink(count), shapes.shrink(count);
  for (int32_t& region : region_of) region = region < 0 ? -1 : renamed[region];
  for (int r = 0; r < count; ++r) {
    outdated[r] = regions[r].area() > kTellingGrowth * judged_area_[r];
    if (outdated[r]) judged_area_[r] = regions[r].area();
  }

  size_t kept = 0;
  for (Border& border : borders) {
    const int a = renamed[border.a], b = renamed[border.b];
    if (a == b) {
      for (const bool as_a : {true, false}) regions[a].add_outline(border, as_a, -1);
      continue;
    }
    const bool absorbed =
        (2 * old_area[border.a] < regions[a].area()) | (2 * old_area[border.b] < regions[b].area());
    if (outdated[a] | outdated[b] | absorbed) border.logit = kUnknown;
    border.rename(a, b);
    borders[kept++] = border;
  }
  borders.shrink(kept);
  pool.for_ranges(2, 1, [&](int part, int) {
    if (part == 0) return combine_parallel_borders();
    for (int r = 0; r < count; ++r) {
      if (merged[r]) shapes[r] = Shape(regions[r], scene);
    }
  });
}

void Graph::remeasure(ThreadPool& pool) {
  for (Region& region : regions) region.reach = Reach::none();
  vectorized([&] {
    for (int i = 0; i < scene.macropixels.size(); ++i) {
      if (region_of[i] >= 0)
        regions[region_of[i]].reach.add(Reach::of(scene.macropixels.items[i], scene.support));
    }
  });
  pool.for_ranges(size(), kRegionsPerTask, [&](int begin, int end) {
    for (int r = begin; r < end; ++r) shapes[r] = Shape(regions[r], scene);
  });
  forget_logits();
}

void Graph::forget_logits() {
  for (Border& border : borders) border.logit = kUnknown;
}

}  // namespace rgbdseg::merge
