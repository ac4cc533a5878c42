// An object's surface as small planes. Measuring on these, not on raw depth, keeps noise from
// inflating areas, and carries the surface over holes and out to the object's true edge.
#pragma once

#include <vector>

#include "geometry/vector.hpp"
#include "grid/image.hpp"

namespace rgbdseg::measure {

// Both ends included.
struct Bounds {
  int left, top, right, bottom;
};

// Inverse depth, as a linear function of the pixel.
struct Patch {
  float x, y, inverse_depth, slope_x, slope_y;
  int remoteness = -1;  // cells to the nearest measured one; -1 if the object has no depth

  // It levels off beyond `reach` pixels, since a steep plane soon runs far from the object.
  float at(float column, float row, float reach) const;
};

class Patches {
 public:
  // `noise` is the deviation of inverse depth.
  Patches(const Frame& frame, Image<const int32_t> labels, int id, Bounds bounds, float noise);

  const Patch& operator()(int x, int y) const {
    return patches_[(y - bounds_.top) / cell * columns_ + (x - bounds_.left) / cell];
  }
  bool any() const { return patches_[0].remoteness >= 0; }

  int cell;  // pixels a side

 private:
  void spread();

  Bounds bounds_;
  int columns_, rows_;
  std::vector<Patch> patches_;
};

}  // namespace rgbdseg::measure
