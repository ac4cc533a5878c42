#include "merge/merge.hpp"

#include "bindings/bindings.hpp"
#include "merge/macropixels.hpp"

namespace rgbdseg {
namespace {

using LayerArrays = std::pair<Array<float>, Array<float>>;                           // weights, biases
using NamedNetwork = std::pair<std::vector<std::string>, std::vector<LayerArrays>>;  // features, layers

std::vector<merge::Layer> copy_layers(const std::vector<LayerArrays>& arrays) {
  std::vector<merge::Layer> layers;
  for (const auto& [weights, biases] : arrays) {
    require(
        weights.ndim() == 2 && biases.ndim() == 1 && biases.size() == weights.shape(0) && weights.size() > 0,
        "a layer's weights and biases do not fit together");
    layers.push_back({static_cast<int>(weights.shape(1)),
                      static_cast<int>(weights.shape(0)),
                      {weights.data(), weights.data() + weights.size()},
                      {biases.data(), biases.data() + biases.size()}});
  }
  return layers;
}

merge::Model make_model(int cell, const std::array<std::vector<float>, 3>& rounds, bool second_look,
                        bool guided, const std::array<NamedNetwork, merge::kStages>& networks) {
  require(cell >= merge::kSmallestCell && cell <= merge::kLargestCell, "the macropixel size is out of range");
  merge::Model model{cell, {rounds[0], rounds[1], rounds[2]}, second_look, guided, {}};
  for (int stage = 0; stage < merge::kStages; ++stage) {
    const auto& [names, layers] = networks[stage];
    merge::bind_network(model, static_cast<merge::Stage>(stage), names, copy_layers(layers));
  }
  return model;
}

py::list to_python(const std::deque<merge::Examples>& rounds) {
  py::list list;
  for (const merge::Examples& round : rounds) {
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

std::optional<leaves::Answers> view_answers(const std::optional<Array<float>>& values) {
  if (!values) return {};
  require(values->ndim() == 3 && values->shape(0) == leaves::kChannels && values->size() > 0 &&
              values->size() <= kMostPixels,
          "the model's network does not give the answers that leaves are made from");
  return leaves::Answers{values->data(), static_cast<int>(values->shape(2)),
                         static_cast<int>(values->shape(1))};
}

}  // namespace

void bind_merge(py::module_& module) {
  py::class_<merge::Model>(module, "MergeModel").def(py::init(&make_model));

  module.def("merge_features", [](size_t stage, bool guided) {
    const auto& lists = merge::list_features(guided);
    py::list features;
    for (const merge::Feature& feature : lists.at(stage).features())
      features.append(py::make_tuple(feature.name, feature.meaning, feature.scale));
    return features;
  });

  module.def("merge_segment", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                 const Array<uint8_t>& mask, const merge::Model& model, float granularity,
                                 int working_pixels, std::optional<std::array<float, 4>> plane,
                                 std::optional<std::array<float, 3>> up,
                                 const std::optional<Array<float>>& answers, int threads) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    require(working_pixels > 0, "working_pixels must be positive");
    Output<int32_t> labels(inside.width, inside.height);
    const merge::Settings settings{granularity, working_pixels, {plane, up}, view_answers(answers)};
    const merge::Result result = run_released(threads, [&](ThreadPool& pool) {
      return merge::segment(frame, inside, model, settings, labels.image, pool);
    });
    return py::make_tuple(labels.array, to_array(result.objectness), to_array(result.confidence),
                          result.support);
  });

  module.def("merge_trace", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                               const Array<uint8_t>& mask, const merge::Model& model, int working_pixels,
                               const std::optional<Array<float>>& answers) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    const Raster<int32_t> labels(inside.width, inside.height);
    require(working_pixels > 0, "working_pixels must be positive");
    const merge::Settings settings{1, working_pixels, {}, view_answers(answers)};
    merge::Trace trace;
    run_released(
        1, [&](ThreadPool& pool) { merge::segment(frame, inside, model, settings, labels, pool, &trace); });
    return py::make_tuple(trace.stride,
                          Array<int32_t>({trace.height, trace.width}, trace.macropixel_of.data()),
                          to_python(trace.rounds));
  });
}

}  // namespace rgbdseg
