// Oriented boxes around noisy points.
#pragma once

#include <array>
#include <vector>

#include "geometry/vector.hpp"

namespace rgbdseg::measure {

struct Box {
  std::array<Float3, 3> axes;  // right-handed
  std::array<float, 3> low{}, high{};

  float side(int axis) const { return high[axis] - low[axis]; }
};

// The tightest box whose third axis is `up`. `pixel` is a pixel's size at the points: an edge may be
// ragged by a few, and the box follows its middle, not its peaks. `points` must not be empty.
Box fit_box(const std::vector<Float3>& points, Float3 up, float pixel);

// The direction that most of the unit `normals` share, such as that of a box's largest face.
Float3 commonest_direction(const std::vector<Float3>& normals);

}  // namespace rgbdseg::measure
