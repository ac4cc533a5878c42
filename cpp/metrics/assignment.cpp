// Shortest augmenting paths (Jonker and Volgenant 1987), each by Dijkstra's search over the given entries.
#include "metrics/assignment.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>
#include <set>
#include <tuple>

#include "grid/sort.hpp"

namespace rgbdseg::metrics {
namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();
constexpr int kNone = -1;

// The order that breaks ties: columns stand in line from the last to the first, and the place of one that
// leaves is taken by the end of the line.
class Line {
 public:
  explicit Line(int size) : column_at_(size) {
    std::iota(column_at_.rbegin(), column_at_.rend(), 0);
    place_ = column_at_;
  }

  int place(int column) const { return place_[column]; }
  bool has_left(int column) const { return place_[column] >= length(); }

  // Returns the column that moved up.
  int leave(int column) {
    const int vacated = place_[column];
    vacated_.push_back(vacated);
    exchange(vacated, length());
    return column_at_[vacated];
  }

  void restore() {
    for (; !vacated_.empty(); vacated_.pop_back()) exchange(vacated_.back(), length());
  }

 private:
  int length() const { return static_cast<int>(place_.size() - vacated_.size()); }
  void exchange(int a, int b) {
    std::swap(column_at_[a], column_at_[b]);
    place_[column_at_[a]] = a;
    place_[column_at_[b]] = b;
  }

  std::vector<int> column_at_, place_, vacated_;
};

class Solver {
 public:
  Solver(const std::vector<Entry>& entries, int rows, int columns)
      : column_of_row(rows, kNone),
        entries_(entries.size()),
        row_ends_(counting_sort(
            entries, entries.size(), rows, [](const Entry& entry) { return entry.row; }, entries_.data())),
        row_prices_(rows),
        columns_(columns),
        line_(columns) {
    for (int column = 0; column < columns; ++column) free_.insert(free_.end(), column);
  }

  void add_row(int start) {
    Search search;
    for (int row = start; row != kNone; row = step(search)) relax(row, search);
    const int sink = nearest_free_column(search);

    row_prices_[start] += search.to_free;
    for (const int passed : search.passed) {
      Column& column = columns_[passed];
      row_prices_[column.row] += search.to_free - column.path.length;
      column.price -= search.to_free - column.path.length;
    }
    free_.erase(sink);
    for (int column = sink; column != kNone;) {
      const int row = columns_[column].row = path_to(column, search).last_row;
      std::swap(column, column_of_row[row]);
    }
    for (const int column : search.seen) columns_[column].path = {};
    line_.restore();
  }

  std::vector<int32_t> column_of_row;

 private:
  struct Path {
    double length = kFar;
    int last_row = kNone;
  };
  struct Column {
    int row = kNone;
    double price = 0;
    Path path;
  };
  struct Search {
    using Candidate = std::tuple<double, int, int>;  // distance, place in line, and a column that is taken
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> frontier;
    std::vector<int> seen, passed;
    double reached = 0, to_free = kFar;
    // Entries of zero lead to every free column alike, and to no taken one sooner.
    Path by_zero;
  };

  const Path& path_to(int column, const Search& search) const {
    const Column& end = columns_[column];
    return end.row == kNone && search.by_zero.length < end.path.length ? search.by_zero : end.path;
  }

  void enqueue(int column, Search& search) const {
    if (columns_[column].row != kNone && columns_[column].path.length < kFar)
      search.frontier.emplace(columns_[column].path.length, line_.place(column), column);
  }

  void relax(int row, Search& search) {
    for (int k = row ? row_ends_[row - 1] : 0; k < row_ends_[row]; ++k) {
      const int index = entries_[k].column;
      Column& column = columns_[index];
      const double length = search.reached - entries_[k].gain - row_prices_[row] - column.price;
      if (length > search.to_free || length >= path_to(index, search).length || line_.has_left(index))
        continue;
      if (column.path.length == kFar) search.seen.push_back(index);
      column.path = {length, row};
      enqueue(index, search);
      if (column.row == kNone) search.to_free = std::min(search.to_free, length);
    }
    if (const double length = search.reached - row_prices_[row]; length < search.by_zero.length) {
      search.by_zero = {length, row};
      search.to_free = std::min(search.to_free, length);
    }
  }

  // Passes the nearest taken column and returns its row, or kNone if a free column is as near.
  int step(Search& search) {
    while (!search.frontier.empty()) {
      const auto [distance, place, column] = search.frontier.top();
      if (distance >= search.to_free) break;
      search.frontier.pop();
      if (line_.has_left(column)) continue;
      search.reached = distance;
      search.passed.push_back(column);
      enqueue(line_.leave(column), search);
      return columns_[column].row;
    }
    return kNone;
  }

  // Of several, the last in line.
  int nearest_free_column(const Search& search) const {
    int best = kNone;
    const auto consider = [&](int column) {
      if (columns_[column].row == kNone && path_to(column, search).length == search.to_free &&
          (best == kNone || line_.place(column) > line_.place(best)))
        best = column;
    };
    for (const int column : search.seen) consider(column);
    for (const int column : free_) {
      consider(column);
      if (column >= static_cast<int>(search.passed.size())) break;  // it has not moved, nor has any later one
    }
    return best;
  }

  std::vector<Entry> entries_;
  Buffer<int32_t> row_ends_;
  std::vector<double> row_prices_;
  std::vector<Column> columns_;
  std::set<int> free_;
  Line line_;
};

}  // namespace

std::vector<int32_t> assign_columns(const std::vector<Entry>& entries, int rows, int columns,
                                    ThreadPool& pool) {
  Solver solver(entries, rows, columns);
  for (int row = 0; row < rows; ++row) {
    pool.poll();
    solver.add_row(row);
  }
  return solver.column_of_row;
}

}  // namespace rgbdseg::metrics
