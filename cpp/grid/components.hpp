// Connected components of pixels, for any rule of which neighbours are joined.
#pragma once

#include <vector>

#include "grid/sieve.hpp"
#include "grid/thread_pool.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg {

// Numbers the components from 0, in order of their first pixel, and returns their count.
// `joined_left(y)` gives a test of the columns from 1 on. `join_up(y, sieve, join)` calls join(x, x_above)
// for the pairs that row y joins to the row above; it saves time by leaving out those that others imply.
template <class JoinedLeft, class JoinUp>
int number_components(Image<int32_t> numbers, const JoinedLeft& joined_left, const JoinUp& join_up,
                      ThreadPool& pool) {
  constexpr int kRows = 16;
  const int width = numbers.width, height = numbers.height;
  // At first `numbers` counts the runs of joined pixels within each row.
  std::vector<int> first_run(height + 1, 0);
  pool.for_ranges(height, kRows, [&, width](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      int32_t* row = numbers.row(y);
      const auto is_joined = joined_left(y);
      const int last = width;
      RGBDSEG_SIMD
      for (int x = 1; x < last; ++x) row[x] = !is_joined(x);
      row[0] = 0;
      std::partial_sum(row, row + last, row);
      first_run[y + 1] = row[last - 1] + 1;
    }
  });
  std::partial_sum(first_run.begin(), first_run.end(), first_run.begin());

  UnionFind runs(first_run[height]);
  const auto join_rows = [&](int begin, int end, int stride) {
    const Sieve sieve(width);
    for (int y = begin; y < end; y += stride) {
      const int32_t *row = numbers.row(y), *above = numbers.row(y - 1);
      join_up(y, sieve, [&, own = first_run[y], other = first_run[y - 1]](int x, int x_above) {
        runs.unite_shallow(own + row[x], other + above[x_above]);
      });
    }
  };
  pool.for_ranges(height, kRows, [&](int begin, int end) { join_rows(begin + 1, end, 1); });
  vectorized([&] { join_rows(kRows, height, kRows); });

  const Buffer<int32_t> component_of_run(runs.size());
  const int count = runs.number(component_of_run.data());
  pool.for_ranges(height, kRows, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      int32_t* row = numbers.row(y);
      const int32_t* component = &component_of_run[first_run[y]];
      const int last = width;
      RGBDSEG_SIMD
      for (int x = 0; x < last; ++x) row[x] = component[row[x]];
    }
  });
  return count;
}

}  // namespace rgbdseg
