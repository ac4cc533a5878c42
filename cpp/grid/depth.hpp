// Whole-image operations on depth maps.
#pragma once

#include "grid/image.hpp"

namespace rgbdseg {

// Scales raw values to metres. Zero, negative and non-finite ones become NaN. Returns the greatest
// depth, or 0 if there is none.
float to_metres(Image<const float> raw, double metres_per_unit, Image<float> metres);
float to_metres(Image<const uint16_t> raw, double metres_per_unit, Image<float> metres);

// The median of a few thousand evenly spread valid depths, or NaN if there is none. It is always
// one of the image's own values.
float median_depth(Image<const float> depth);

}  // namespace rgbdseg
