// The assignment problem, for a table whose entries are nearly all zero.
#pragma once

#include <cstdint>
#include <vector>

#include "grid/thread_pool.hpp"

namespace rgbdseg::metrics {

struct Entry {
  int32_t row, column;
  double gain;  // positive
};

// Gives each row a column of its own, for the greatest total gain. There must be no more rows than columns.
//
// Equally good assignments can give different scores, so ties fall as in SciPy's linear_sum_assignment
// on the full table, with which such scores are commonly computed.
std::vector<int32_t> assign_columns(const std::vector<Entry>& entries, int rows, int columns,
                                    ThreadPool& pool);

}  // namespace rgbdseg::metrics
