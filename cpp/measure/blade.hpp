// A whole leaf as one curved sheet. Small planes follow a leaf better where it faces the camera, but they
// cannot tell how it goes on turning towards a rim that the sensor barely sees.
#pragma once

#include <optional>
#include <vector>

#include "geometry/vector.hpp"
#include "grid/image.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::measure {

constexpr float kLeastFacing = 0.17f;  // sensors see nothing steeper than 80°

struct Blade {
  float area;
  float facing;  // the mean cosine of its angle to the line of sight
  float stray;   // the share of its pixels that lie beyond the depth that is on the sheet
};

// `points` are measured ones from the pixels of `runs`, and `noise` is the deviation of their depth.
// Nothing if they are too few, or lie on no such sheet.
std::optional<Blade> fit_blade(const Frame& frame, const std::vector<Run>& runs,
                               const std::vector<Float3>& points, Float3 normal, float noise);

}  // namespace rgbdseg::measure
