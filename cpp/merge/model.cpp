#include "merge/model.hpp"

#include "merge/boundary_pixels.hpp"
#include "merge/pairs.hpp"
#include "merge/parts.hpp"
#include "merge/seeds.hpp"
#include "merge/support.hpp"
#include "merge/things.hpp"

namespace rgbdseg::merge {
namespace {

// Features declare themselves as they are computed, so each stage describes a small, blank frame.
std::array<FeatureList, kStages> declare_features(bool guided) {
  constexpr int kSide = 8, kPixels = kSide * kSide;
  const std::vector<Rgb> color(kPixels);
  const std::vector<float> depth(kPixels, 1);
  const std::vector<uint8_t> mask(kPixels, 1);
  const Frame frame{{color.data(), kSide, kSide}, {depth.data(), kSide, kSide}, {kSide, kSide, 0, 0}};
  ThreadPool pool(1);
  const Surface surface = make_surface(frame, {mask.data(), kSide, kSide}, kPixels, pool);
  const Macropixels macropixels = make_macropixels(surface, kLargestCell, pool);
  const std::vector<float> answers(leaves::kChannels);
  const Hints hints({answers.data(), 1, 1}, surface, macropixels, pool);
  Scene scene(surface, macropixels);
  scene.hints = guided ? &hints : nullptr;
  const Graph graph(scene, UnionFind(macropixels.size()), {}, pool);

  std::array<FeatureList, kStages> lists;
  list_seed_features(scene, lists[kSeed]);
  list_pair_features(graph, lists[kGrow]);
  list_support_features(graph, lists[kSupport]);
  list_thing_features(graph, lists[kThing]);
  list_part_features(graph, lists[kJoin]);
  list_thing_features(graph, lists[kVerdict]);
  BoundaryBatch().describe(surface, 0, lists[kPixel]);
  if (guided) hints.describe_pixel({}, {}, {}, lists[kPixel]);
  return lists;
}

}  // namespace

const std::array<FeatureList, kStages>& list_features(bool guided) {
  if (guided) {
    static const auto with_hints = declare_features(true);
    return with_hints;
  }
  static const auto without_hints = declare_features(false);
  return without_hints;
}

void bind_network(Model& model, Stage stage, const std::vector<std::string>& names,
                  const std::vector<Layer>& layers) {
  const FeatureList& available = list_features(model.guided)[stage];
  Network network;
  network.features = static_cast<int>(available.features().size());
  network.first_hint = static_cast<int>(list_features(false)[stage].features().size());
  int width = static_cast<int>(names.size());
  for (const Layer& layer : layers) {
    if (layer.inputs != width || std::max(layer.inputs, layer.outputs) > kWidestLayer)
      throw std::invalid_argument("a network's features and layers do not fit together");
    width = layer.outputs;
    network.layers.emplace_back(layer);
  }
  for (const std::string& name : names) {
    const int column = available.find(name);
    if (column < 0)
      throw std::invalid_argument("it reads the feature '" + name +
                                  "', which this release lacks: upgrade rgbdseg");
    if (std::count(network.columns.begin(), network.columns.end(), column) > 0)
      throw std::invalid_argument("it names the feature '" + name + "' twice");
    network.columns.push_back(column);
  }
  const auto of_frame = [](const std::string& name) { return name.rfind("frame.", 0) == 0; };
  network.shared_inputs =
      static_cast<int>(std::find_if_not(names.begin(), names.end(), of_frame) - names.begin());
  model.networks[stage] = std::move(network);
}

}  // namespace rgbdseg::merge
