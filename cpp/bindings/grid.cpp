#include "bindings/bindings.hpp"
#include "grid/depth.hpp"
#include "grid/labels.hpp"
#include "png/filters.hpp"

namespace rgbdseg {
namespace {

template <class T>
py::tuple depth_to_metres(const Array<T>& raw, double metres_per_unit) {
  const auto values = view<T>(raw, "depth");
  Output<float> metres(values.width, values.height);
  const float greatest =
      run_released(1, [&](ThreadPool&) { return to_metres(values, metres_per_unit, metres.image); });
  return py::make_tuple(metres.array, greatest);
}

}  // namespace

void bind_grid(py::module_& module) {
  module.def("instruction_set", &instruction_set_name);

  // Any other type becomes float, the first of the two.
  module.def("to_metres", &depth_to_metres<float>);
  module.def("to_metres", &depth_to_metres<uint16_t>);

  module.def("relabel", [](const Array<int32_t>& labels, const Array<int32_t>& table) {
    const auto ids = view_ids(labels, table.size());
    Output<int32_t> result(ids.width, ids.height);
    run_released(1, [&](ThreadPool& pool) { relabel(ids, table.data(), result.image, pool); });
    return result.array;
  });

  module.def("unfilter_png", [](const Array<uint8_t>& rows, int pixel_bytes) {
    const auto filtered = view<uint8_t>(rows, "rows");
    require((pixel_bytes == 2 || pixel_bytes == 3) && filtered.width % pixel_bytes == 1 && filtered.width > 1,
            "a row must be one byte, and then whole pixels of 2 or 3 bytes");
    Output<uint8_t> pixels(filtered.width - 1, filtered.height);
    require(run_released(1, [&](ThreadPool&) { return png::unfilter(filtered, pixel_bytes, pixels.image); }),
            "a row has an unknown filter");
    return pixels.array;
  });

  module.def("median_depth",
             [](const Array<float>& depth) { return median_depth(view<float>(depth, "depth")); });
}

}  // namespace rgbdseg
