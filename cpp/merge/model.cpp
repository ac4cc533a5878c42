#include "merge/model.hpp"

#include "merge/boundary_pixels.hpp"
#include "merge/pairs.hpp"
#include "merge/parts.hpp"
#include "merge/seeds.hpp"
#include "merge/support.hpp"
#include "merge/things.hpp"

namespace rgbdseg::merge {

// Features declare themselves as they are computed, so each stage describes a small, blank frame.
std::array<FeatureList, kStages> list_features(bool guided) {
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
  describe_pair(graph, Border{}, lists[kGrow]);
  list_support_features(graph, lists[kSupport]);
  list_thing_features(graph, lists[kThing]);
  describe_parts(graph, Border{}, lists[kJoin]);
  list_thing_features(graph, lists[kVerdict]);
  BoundaryBatch().describe(surface, 0, lists[kPixel]);
  if (guided) hints.describe_pixel({}, {}, {}, lists[kPixel]);
  return lists;
}

void bind_network(Model& model, Stage stage, const std::vector<std::string>& names,
                  std::vector<Layer> layers) {
  const FeatureList available = list_features(model.guided)[stage];
  const int unguided =
      static_cast<int>((model.guided ? list_features(false)[stage] : available).features().size());
  Network network{static_cast<int>(available.features().size()), unguided, {}, std::move(layers)};
  int width = static_cast<int>(names.size());
  for (const Layer& layer : network.layers) {
    if (layer.inputs != width || std::max(layer.inputs, layer.outputs) > kWidestLayer)
      throw std::invalid_argument("a network's features and layers do not fit together");
    width = layer.outputs;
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
  model.networks[stage] = std::move(network);
}

}  // namespace rgbdseg::merge
