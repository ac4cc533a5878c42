// Plants from leaves that can be told apart: each plant has a heart, from which its leaves spread.
//
// Choosing the hearts is a problem of facility location. Each heart has a price, and each leaf pays for how
// far it lies from its heart and how badly it points at it.
#pragma once

#include "plants/ellipses.hpp"

namespace rgbdseg::plants {

// For each leaf, a number that the leaves of one plant share.
std::vector<int32_t> group_rosettes(const std::vector<Ellipse>& leaves);

}  // namespace rgbdseg::plants
