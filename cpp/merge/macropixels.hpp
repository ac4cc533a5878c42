// Compact macropixels, by k-means on position, colour, normal and distance to the local plane.
#pragma once

#include "merge/surface.hpp"

namespace rgbdseg::merge {

constexpr int kSmallestCell = 2, kLargestCell = 8;

struct Macropixel {
  float area;   // grid pixels; may be 0
  float solid;  // those with depth
  float x, y;
  Float3 color;
  float texture;    // the deviation of light
  Float3 point;     // zero without depth, like the rest
  Float3 normal;    // unit
  float bend;       // the deviation of its pixels' normals
  float roughness;  // the mean residual of their plane fits, over the noise
};

// Macropixel (i, j) starts at grid pixel (i·cell, j·cell), and stays within one cell of it.
struct Macropixels {
  int cell, columns, rows;
  Buffer<Macropixel> items;
  Plane<int32_t> index;  // -1 outside the mask and in the margin

  int size() const { return columns * rows; }
};

Macropixels make_macropixels(const Surface& surface, int cell, ThreadPool& pool);

}  // namespace rgbdseg::merge
