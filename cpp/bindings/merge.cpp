#include "merge/merge.hpp"

#include "bindings/bindings.hpp"
#include "merge/macropixels.hpp"

namespace rgbdseg {
namespace {

using namespace merge;

using LayerArrays = std::pair<Array<float>, Array<float>>;  // weights, biases

Network copy_network(const std::vector<LayerArrays>& layers) {
  Network network;
  for (const auto& [weights, biases] : layers) {
    require(weights.ndim() == 2 && biases.ndim() == 1 && biases.size() == weights.shape(0) &&
                weights.size() > 0 && std::max(weights.shape(0), weights.shape(1)) <= kWidestLayer &&
                (network.empty() || network.back().outputs == weights.shape(1)),
            "a network's layers do not fit together");
    network.push_back({static_cast<int>(weights.shape(1)),
                       static_cast<int>(weights.shape(0)),
                       {weights.data(), weights.data() + weights.size()},
                       {biases.data(), biases.data() + biases.size()}});
  }
  return network;
}

py::list to_python(const std::deque<Questions>& rounds) {
  py::list list;
  for (const Questions& round : rounds) {
    const auto count = static_cast<py::ssize_t>(round.subjects.size());
    if (count == 0) continue;
    const Array<int32_t> subjects({count, py::ssize_t{3}}, &round.subjects[0].a);
    const Array<float> features({count, static_cast<py::ssize_t>(round.features.size()) / count},
                                round.features.data());
    list.append(
        py::make_tuple(round.stage, to_array(round.region_of), subjects, features, to_array(round.logits)));
  }
  return list;
}

}  // namespace

void bind_merge(py::module_& module) {
  py::class_<Model>(module, "MergeModel")
      .def(py::init([](int cell, const std::array<std::vector<LayerArrays>, kStages>& networks) {
        require(cell >= kSmallestCell && cell <= kLargestCell, "the macropixel size is out of range");
        Model model{cell, {}};
        std::transform(networks.begin(), networks.end(), model.networks.begin(), copy_network);
        return model;
      }));

  module.def("merge_segment", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                 const Array<uint8_t>& mask, const Model& model, float granularity,
                                 int working_pixels, int threads) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    require(working_pixels > 0, "working_pixels must be positive");
    Output<int32_t> labels(inside.width, inside.height);
    const Result result = run_released(threads, [&](Team& team) {
      return segment(frame, inside, model, {granularity, working_pixels}, labels.image, team);
    });
    return py::make_tuple(labels.array, to_array(result.objectness), to_array(result.confidence),
                          result.support);
  });

  module.def("merge_trace", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                               const Array<uint8_t>& mask, const Model& model) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    const Raster<int32_t> labels(inside.width, inside.height);
    Trace trace;
    run_released(1, [&](Team& team) { segment(frame, inside, model, {}, labels, team, &trace); });
    return py::make_tuple(trace.stride,
                          Array<int32_t>({trace.height, trace.width}, trace.macropixel_of.data()),
                          to_python(trace.rounds));
  });
}

}  // namespace rgbdseg
