#include "bindings/bindings.hpp"
#include "leaves/paint.hpp"

namespace rgbdseg {

void bind_leaves(py::module_& module) {
  module.def("group_leaves", [](const Array<float>& values, std::array<int, 4> box, const Array<uint8_t>& mask,
                                std::array<float, 7> r, int threads) {
    require(values.ndim() == 3 && values.shape(0) == leaves::kChannels && values.size() > 0 &&
                values.size() <= kMostPixels,
            "the model's network does not give the answers that leaves are made from");
    const leaves::Answers answers{values.data(), static_cast<int>(values.shape(2)), static_cast<int>(values.shape(1))};
    const auto inside = view<uint8_t>(mask, "mask");
    const leaves::Window window{box[0], box[1], box[2], box[3]};
    require(std::min(window.left, window.top) >= 0 && std::min(window.width, window.height) > 0 &&
                window.width <= inside.width - window.left && window.height <= inside.height - window.top,
            "the window must lie within the frame");
    Output<int32_t> labels(inside.width, inside.height);
    const std::vector<float> confidence = run_released(threads, [&](ThreadPool& pool) {
      return paint(answers, group(answers, {r[0], r[1], r[2], r[3], r[4], r[5], r[6]}), window, inside, labels.image, pool);
    });
    return py::make_tuple(labels.array, to_array(confidence));
  });
}

}  // namespace rgbdseg
