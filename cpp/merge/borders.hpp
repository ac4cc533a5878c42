// Borders between regions, as sums over pairs of neighbouring pixels, so that they add when regions merge.
#pragma once

#include <vector>

#include "merge/macropixels.hpp"

namespace rgbdseg::merge {

enum Measure {
  // Across the border at each pair of pixels. The first ones change sign with the order of the regions.
  kAhead,        // a is in front of b
  kShadowAhead,  // the same beside a hole, taking it for a shadow
  kHoleSide,     // a has the hole
  kLighter,
  kSignedMeasures,
  kLength = kSignedMeasures,
  kSolidLength,  // both pixels have depth
  kJump,         // a step in depth that the slopes do not explain, from 0 to 1
  kShadowJump,
  kConvexity,     // one pixel back from the border, where there is no jump
  kFarConvexity,  // three pixels back
  kCrease,
  kLightStep,
  kChromaStep,
  kWideStep,  // of colour, one pixel back
  kDarkLine,
  kPaleLine,
  kPixelMeasures,
  // Between the macropixels on either side, times the length.
  kFold = kPixelMeasures,
  kBulge,
  kHollow,
  kOffset,
  kColorGap,
  kSeedLogit,
  kSeedDoubt,
  kMeasures
};

struct BorderSums {
  float sums[kMeasures];
  float best_seed_logit;
};

struct alignas(64) Border : BorderSums {
  float logit;   // that the regions belong together; NaN until judged
  int32_t a, b;  // a < b
};

// The borders of macropixels, in one list for each band of the grid. Only the pixel measures are set.
std::vector<Buffer<Border>> measure_borders(const Surface& surface, const Macropixels& macropixels,
                                            ThreadPool& pool);

}  // namespace rgbdseg::merge
