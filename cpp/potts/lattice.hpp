// The eight-neighbour lattice. Each pixel owns the four bonds to its earlier neighbours.
#pragma once

#include <array>

#include "grid/buffer.hpp"

namespace rgbdseg::potts {

struct Offset {
  int x, y;
};

constexpr int kDirections = 4;
constexpr std::array<Offset, kDirections> kOffsets{{{-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

// One value a bond, laid out as (row, direction, column).
template <class T>
struct BondMap {
  T* data = nullptr;
  int width = 0;
  int height = 0;

  int index(int y, int direction) const { return (y * kDirections + direction) * width; }
  T* row(int y, int direction) const { return data + index(y, direction); }
  // The pixels [first, last) of a row have a neighbour in this direction.
  int first(int direction) const { return kOffsets[direction].x < 0; }
  int last(int y, int direction) const {
    return y + kOffsets[direction].y < 0 ? 0 : width - (kOffsets[direction].x > 0);
  }
  int step(int direction) const { return kOffsets[direction].y * width + kOffsets[direction].x; }
  operator BondMap<const T>() const { return {data, width, height}; }
};

constexpr int kRowsPerTask = 32;

}  // namespace rgbdseg::potts
