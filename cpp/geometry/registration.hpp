// Moves a depth map into another camera.
#pragma once

#include <array>

#include "geometry/vector.hpp"
#include "grid/thread_pool.hpp"

namespace rgbdseg {

struct Rig {
  // For each depth pixel, the colour camera's coordinates of its ray's point at depth 1, less the
  // translation.
  std::array<Image<const float>, 3> rays;
  Float3 translation;
  Pinhole color_camera;
  std::array<float, 5> distortion;  // k1, k2, p1, p2, k3
  float widest;                     // x² + y² beyond which the distortion folds back into the image
  float magnification;              // colour pixels across one depth pixel
};

// Each depth pixel covers the colour pixels halfway to its neighbours on the same surface, which leaves
// no grid of holes. The nearest wins, and what none covers is NaN.
void register_depth(Image<const float> depth, const Rig& rig, Image<float> registered, ThreadPool& pool);

}  // namespace rgbdseg
