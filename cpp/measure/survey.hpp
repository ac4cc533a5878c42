// Measurements of the objects in a label image, in the camera's axes and the depth's unit.
#pragma once

#include <optional>

#include "grid/thread_pool.hpp"
#include "measure/box.hpp"
#include "measure/patches.hpp"

namespace rgbdseg::measure {

struct Survey {
  Bounds bounds{1 << 30, 1 << 30, -1, -1};
  int64_t pixels = 0, with_depth = 0;
  Double3 color;  // mean RGB
  // The rest is set only if some pixels have depth.
  double area = 0;
  double footprint = 0, volume = 0;  // of its shadow on the support, and of the space between the two
  Float3 centroid, normal;           // both weighted by area
  float length = 0, width = 0;       // across the normal
  float top = 0;                     // above the support
  float occluded = 0;                // the share of the outline
  Box box;
};

struct Setting {
  std::optional<std::array<float, 4>> support;
  bool solid;  // the objects are bodies that rest on something, not leaves
};

// `object_of` maps each label to its place in the result, or to -1 for background.
std::vector<Survey> survey(const Frame& frame, Image<const int32_t> labels,
                           const std::vector<int32_t>& object_of, const Setting& setting, ThreadPool& pool);

}  // namespace rgbdseg::measure
