// Each leaf as the ellipse that has its moments, in pixels.
#pragma once

#include <cmath>
#include <vector>

#include "grid/image.hpp"

namespace rgbdseg::plants {

struct Point {
  float x = 0, y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(float factor) const { return {x * factor, y * factor}; }
  float length() const { return std::sqrt(x * x + y * y); }
};

struct Ellipse {
  float area;
  Point centre, axis;  // the axis is a unit vector along the length
  float length, width;

  // A point in the ellipse's own axes.
  Point local(Point point) const {
    const Point offset = point - centre;
    return {offset.x * axis.x + offset.y * axis.y, offset.y * axis.x - offset.x * axis.y};
  }
  // For a local point: 0 at the centre and 1 on the rim.
  float radii(Point at) const { return 2 * Point{at.x / length, at.y / width}.length(); }
};

// `leaf_of` maps each label to its place in the result, or to -1 for background.
std::vector<Ellipse> fit_ellipses(Image<const int32_t> labels, const std::vector<int32_t>& leaf_of);

// For each ellipse, itself and up to `count` - 1 others near it.
std::vector<std::vector<int>> find_neighbours(const std::vector<Ellipse>& ellipses, int count);

}  // namespace rgbdseg::plants
