// What training learns, and the sizes and thresholds that it was learned with.
#pragma once

#include "merge/network.hpp"

namespace rgbdseg::merge {

// One network each, in the order of their first use.
enum Stage {
  kSeed,     // do two macropixels belong together?
  kGrow,     // do two touching regions?
  kSupport,  // is this plane the main support?
  kThing,    // is this region part of an object?
  kJoin,     // do two regions, which need not touch, belong together?
  kVerdict,  // is this segment an object, and how well does it match it?
  kPixel,    // does this pixel belong to the segment across the border?
  kStages
};

// The logit that a merge needs in each round.
struct Schedule {
  std::vector<float> early;    // before the support is known
  std::vector<float> growing;  // after that
  std::vector<float> joining;  // once each region has an objectness
};

struct Model {
  int cell = 5;  // the side of a macropixel, in grid pixels
  Schedule schedule;
  // Whether the support and the verdicts are judged again once the objects are known, and islands removed.
  bool second_look = false;
  bool guided = false;  // whether it takes hints from the leaf network, in place of a support
  std::array<Network, kStages> networks;
};

// The features that each stage computes, in the order of their columns.
const std::array<FeatureList, kStages>& list_features(bool guided);

// Gives the model a network whose inputs are the stage's features with these `names`. Throws if one is
// unknown.
void bind_network(Model& model, Stage stage, const std::vector<std::string>& names,
                  const std::vector<Layer>& layers);

}  // namespace rgbdseg::merge
