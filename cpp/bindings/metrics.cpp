#include "bindings/bindings.hpp"
#include "metrics/assignment.hpp"
#include "metrics/outlines.hpp"

namespace rgbdseg {

void bind_metrics(py::module_& module) {
  module.def("assign_columns", [](const Array<int32_t>& row, const Array<int32_t>& column,
                                  const Array<double>& gain, int rows, int columns) {
    require(row.size() == gain.size() && column.size() == gain.size(), "each gain needs a row and a column");
    require(rows >= 0 && rows <= columns, "there must be no more rows than columns");
    std::vector<metrics::Entry> entries;
    bool fits = true;
    for (py::ssize_t k = 0; k < gain.size(); ++k) {
      const metrics::Entry entry{row.data()[k], column.data()[k], gain.data()[k]};
      fits &= entry.row >= 0 && entry.row < rows && entry.column >= 0 && entry.column < columns &&
              entry.gain > 0 && entry.gain <= 1;
      entries.push_back(entry);
    }
    require(fits, "entries must lie in the table, with gains above 0 and up to 1");
    return to_array(run_released(
        1, [&](ThreadPool& pool) { return metrics::assign_columns(entries, rows, columns, pool); }));
  });

  module.def("mark_outlines", [](const Array<int32_t>& labels) {
    const auto ids = view<int32_t>(labels, "labels");
    Output<uint8_t> marks(ids.width, ids.height);
    run_released(1, [&](ThreadPool&) { metrics::mark_outlines(ids, marks.image); });
    return marks.array;
  });
}

}  // namespace rgbdseg
