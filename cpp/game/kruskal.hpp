// Passes over the steps in order of their keys, which join sets of pixels as Kruskal's algorithm does.
#pragma once

#include "game/steps.hpp"
#include "grid/parallel_sort.hpp"
#include "grid/sieve.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg::game {

// The steps that exist, by key and then by number.
inline Sorted<int32_t> sorted_steps(const Buffer<uint16_t>& keys, ThreadPool& pool) {
  static_assert(static_cast<uint16_t>(kNoStep + 1) == 0);
  int different = 0;
  vectorized([&] {
    uint16_t most = 0;
    for (const uint16_t key : keys) most = std::max(most, static_cast<uint16_t>(key + 1));
    different = most;
  });
  constexpr int kChunk = 2048;
  const int size = static_cast<int>(keys.size());
  const auto for_steps = [=, key = keys.data()](int chunk, const auto& visit) {
    const Sieve sieve(kChunk);
    const auto exists = [key](int step) { return key[step] != kNoStep; };
    for (const int step : sieve(chunk * kChunk, std::min(size, (chunk + 1) * kChunk), exists))
      visit(key[step], step);
  };
  return sort_in_parallel<int32_t>(ceil_div(size, kChunk), for_steps, different, pool);
}

// Calls visit(step, a, b) in order, for each step whose ends have the different roots a and b. Most others
// are dropped a batch ahead, in a loop without branches, whose misses of the cache overlap. That loop also
// calls expect(root) for the likely roots.
template <class Visit, class Expect>
void visit_steps(ArrayView<const int32_t> steps, int width, UnionFind& sets, ThreadPool& pool,
                 const Visit& visit, const Expect& expect) {
  constexpr int kBatch = 128, kLead = 48, kBetweenPolls = 512 * kBatch;
  int32_t kept[kBatch], starts[kBatch], ends[kBatch];
  for (int first = 0; first < steps.size; first += kBatch) {
    if (first % kBetweenPolls == 0) pool.poll();
    const int last = std::min(steps.size, first + kBatch), lead = std::min(kLead, steps.size - last);
    int count = 0;
    for (int i = first; i < last; ++i) {
      sets.expect(step_start(steps.data[i + lead])), sets.expect(step_end(steps.data[i + lead], width));
      const int step = steps.data[i], a = sets.climb(step_start(step)), b = sets.climb(step_end(step, width));
      expect(a), expect(b);
      kept[count] = step, starts[count] = a, ends[count] = b;
      count += a != b;
    }
    for (int i = 0; i < count; ++i) {
      const int a = sets.find(starts[i]), b = sets.find(ends[i]);
      if (a != b) visit(kept[i], a, b);
    }
  }
}

}  // namespace rgbdseg::game
