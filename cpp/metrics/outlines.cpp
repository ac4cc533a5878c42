#include "metrics/outlines.hpp"

#include <algorithm>
#include <vector>

#include "grid/row_runs.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg::metrics {
namespace {

std::vector<Run> runs_by_label(Image<const int32_t> labels) {
  std::vector<Run> runs;
  for (int y = 0; y < labels.height; ++y) append_runs(labels.row(y), y, labels.width, runs);
  runs.erase(std::remove_if(runs.begin(), runs.end(), [](const Run& run) { return !run.label; }), runs.end());
  std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.label < b.label; });
  return runs;
}

// Each object alone, one below the other with empty rows between, as rows of runs that reach one pixel past
// both sides. The gaps have the label 0, and the first run is an empty row.
std::vector<Run> stack_objects(const std::vector<Run>& runs, int width) {
  const Run empty_row{0, -1, width + 1, 0};
  std::vector<Run> stack{empty_row};
  for (size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    stack.push_back({run.y, stack.back().label ? stack.back().end : -1, run.begin, 0});
    stack.push_back(run);
    const bool goes_on = i + 1 < runs.size() && runs[i + 1].label == run.label;
    if (goes_on && runs[i + 1].y == run.y) continue;
    stack.push_back({run.y, run.end, width + 1, 0});
    if (!goes_on || runs[i + 1].y > run.y + 1) stack.push_back(empty_row);
  }
  return stack;
}

// Calls visit(upper, lower) for all runs of neighbouring rows that share a column.
template <class F>
void for_each_contact(const std::vector<Run>& stack, const F& visit) {
  for (int upper = 0, lower = 1; lower < static_cast<int>(stack.size());) {
    const int end = std::min(stack[upper].end, stack[lower].end);
    visit(upper, lower);
    upper += stack[upper].end == end;
    lower += stack[lower].end == end;
  }
}

}  // namespace

void mark_outlines(Image<const int32_t> labels, Image<uint8_t> marks) {
  const std::vector<Run> stack = stack_objects(runs_by_label(labels), labels.width);
  UnionFind gaps(static_cast<int>(stack.size()));
  for_each_contact(stack, [&](int upper, int lower) {
    if (!stack[upper].label && !stack[lower].label) gaps.unite(upper, lower);
  });
  const int32_t* root = gaps.flatten();

  std::fill_n(marks.data, marks.size(), uint8_t{0});
  const auto mark_facing = [&](int index, int gap) {
    const Run& run = stack[index];
    if (!run.label || root[gap] != 0) return;
    uint8_t* row = marks.row(run.y);
    std::fill(row + std::max(run.begin, stack[gap].begin), row + std::min(run.end, stack[gap].end),
              uint8_t{1});
  };
  for_each_contact(stack, [&](int upper, int lower) {
    mark_facing(upper, lower);
    mark_facing(lower, upper);
  });
  for (size_t i = 0; i < stack.size(); ++i) {
    const Run& run = stack[i];
    if (run.label && root[i - 1] == 0) marks(run.begin, run.y) = 1;
    if (run.label && root[i + 1] == 0) marks(run.end - 1, run.y) = 1;
  }
}

}  // namespace rgbdseg::metrics
