#include "bindings/bindings.hpp"
#include "grid/depth.hpp"
#include "grid/labels.hpp"

namespace rgbdseg {

void bind_grid(py::module_& module) {
  module.def("instruction_set", &instruction_set_name);

  module.def("to_metres", [](const Array<float>& raw, double metres_per_unit) {
    const auto values = view<float>(raw, "depth");
    Output<float> metres(values.width, values.height);
    run_released(1, [&](ThreadPool&) { to_metres(values, metres_per_unit, metres.image); });
    return metres.array;
  });

  module.def("relabel", [](const Array<int32_t>& labels, const Array<int32_t>& table) {
    const auto ids = view_ids(labels, table.size());
    Output<int32_t> result(ids.width, ids.height);
    run_released(1, [&](ThreadPool& pool) { relabel(ids, table.data(), result.image, pool); });
    return result.array;
  });

  module.def("median_depth",
             [](const Array<float>& depth) { return median_depth(view<float>(depth, "depth")); });
}

}  // namespace rgbdseg
