// An object's surface as small planes. Measuring on these, not on raw depth, keeps noise from
// inflating areas, and carries the surface over holes and out to the object's true edge.
#pragma once

#include <vector>

#include "geometry/vector.hpp"
#include "grid/image.hpp"
#include "grid/math.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::measure {

// Both ends included.
struct Bounds {
  int left, top, right, bottom;
};

// Inverse depth, as a linear function of the pixel.
struct Patch {
  float x, y, inverse_depth, slope_x, slope_y;
  Float3 facing;        // the unit normal, on the camera's side
  int remoteness = -1;  // cells to the nearest measured one; -1 if the object has no depth

  // It levels off beyond `reach` pixels, since a steep plane soon runs far from the object.
  float at(float column, float row, float reach) const {
    const float change = slope_x * clamp(column - x, -reach, reach) + slope_y * clamp(row - y, -reach, reach);
    return inverse_depth + clamp(change, -0.3f * inverse_depth, 0.3f * inverse_depth);
  }
};

class Patches {
 public:
  // `noise` is the deviation of inverse depth.
  Patches(const Frame& frame, Image<const int32_t> labels, const std::vector<Run>& runs, Bounds bounds,
          float noise);

  const Patch& operator()(int x, int y) const {
    return patches_[(y - bounds_.top) / cell * columns_ + (x - bounds_.left) / cell];
  }

  int cell;  // pixels a side

 private:
  void spread();

  Bounds bounds_;
  int columns_, rows_;
  std::vector<Patch> patches_;
};

}  // namespace rgbdseg::measure
