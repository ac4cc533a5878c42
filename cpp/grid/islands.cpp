#include "grid/islands.hpp"

#include "grid/row_runs.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg {
namespace {

constexpr int kRowsPerTask = 48;

// Calls visit(a, b) for the runs that touch, side by side or in neighbouring rows, corners included.
template <class Visit>
void for_touching(const std::vector<Run>& runs, const Visit& visit) {
  for (int a = 0, above = 0, size = static_cast<int>(runs.size()); a < size; ++a) {
    const Run run = runs[a];
    if (run.begin > 0) visit(a, a - 1);
    while (runs[above].y < run.y - 1 || (runs[above].y == run.y - 1 && runs[above].end < run.begin)) ++above;
    for (int b = above; runs[b].y == run.y - 1 && runs[b].begin <= run.end; ++b) visit(a, b);
  }
}

}  // namespace

std::vector<uint8_t> remove_islands(Image<int32_t> labels, int count, int least, ThreadPool& pool) {
  std::vector<std::vector<Run>> bands(ceil_div(labels.height, kRowsPerTask));
  pool.for_ranges(labels.height, kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y)
      append_runs(labels.row(y), y, labels.width, bands[begin / kRowsPerTask]);
  });
  std::vector<Run> runs;
  for (const auto& band : bands) runs.insert(runs.end(), band.begin(), band.end());

  const int size = static_cast<int>(runs.size());
  UnionFind pieces(size);
  for_touching(runs, [&](int a, int b) {
    if (runs[a].label == runs[b].label) pieces.unite(a, b);
  });
  std::vector<int> piece_of(size), areas(size, 0), taken(size, 0);
  for (int i = 0; i < size; ++i) areas[piece_of[i] = pieces.find(i)] += runs[i].end - runs[i].begin;
  const auto is_island = [&](int run) { return runs[run].label > 0 && areas[piece_of[run]] < least; };
  // An island may lie among others, and be reached only once they have given way.
  for (bool changed = true; changed;) {
    changed = false;
    bool waiting = false;
    for_touching(runs, [&](int a, int b) {
      for (const auto& [own, other] : {std::pair(a, b), std::pair(b, a)}) {
        if (!is_island(own) || taken[piece_of[own]]) continue;
        taken[piece_of[own]] = is_island(other) ? taken[piece_of[other]] : runs[other].label;
        changed |= taken[piece_of[own]] > 0;
      }
    });
    for (int i = 0; i < size; ++i) waiting |= is_island(i) && !taken[piece_of[i]];
    changed &= waiting;
  }

  std::vector<uint8_t> used(count, 0);
  for (int i = 0; i < size; ++i) {
    const int label = taken[piece_of[i]];
    if (label) std::fill(labels.row(runs[i].y) + runs[i].begin, labels.row(runs[i].y) + runs[i].end, label);
    used[label ? label : runs[i].label] = true;
  }
  return used;
}

}  // namespace rgbdseg
