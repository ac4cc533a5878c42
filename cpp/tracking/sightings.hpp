// The objects of one frame, each in a few numbers and a few of its pixels.
#pragma once

#include <array>
#include <vector>

#include "grid/image.hpp"

namespace rgbdseg::tracking {

constexpr int kSamples = 64;

// Areas and places are on a grid that has every `step`th pixel of the frame.
struct Summary {
  double area, x, y, red, green, blue;
  double log_depth;  // NaN without depth
};

using Offsets = std::array<std::array<double, 2>, kSamples>;  // of evenly spread pixels, from the mean place

struct Sightings {
  std::vector<int32_t> labels;  // largest first
  std::vector<Summary> summaries;
  std::vector<Offsets> offsets;
};

// Describes at most `most` of the objects in `grid`, and replaces each label there by the object's place in
// the result, or by -1.
Sightings sight(Image<const Rgb> color, Image<const float> depth, Image<int32_t> grid, int step,
                const std::vector<uint8_t>& is_object, size_t most);

}  // namespace rgbdseg::tracking
