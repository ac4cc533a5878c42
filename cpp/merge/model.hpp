// What training learns, and the few sizes that go with it.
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

struct Model {
  int cell = 5;  // the side of a macropixel, in grid pixels
  std::array<Network, kStages> networks;
};

}  // namespace rgbdseg::merge
