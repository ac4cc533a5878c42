// The objects' points on a coarse grid of pixels.
#pragma once

#include "picks/scene.hpp"

namespace rgbdseg::picks {

struct Sample {
  int object = -1;  // -1 for background
  Pixel pixel{};
  Float3 point;  // z is 0 without depth
};

struct Samples {
  // `object_of` maps each label to its place among the `objects`, or to -1 for background.
  Samples(const Scene& scene, const std::vector<int32_t>& object_of, int objects);

  // Background beyond the image.
  const Sample& operator()(int column, int row) const {
    static const Sample outside;
    return column < 0 || row < 0 || column >= columns || row >= rows ? outside
                                                                     : cells[row * columns + column];
  }

  int step, columns, rows;
  std::vector<Sample> cells;
  // For each object, its samples that have depth and are clear of its outline, where depth is unsure.
  std::vector<std::vector<Sample>> inner;
};

}  // namespace rgbdseg::picks
