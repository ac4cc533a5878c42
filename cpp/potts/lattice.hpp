// The eight-neighbour lattice. Each pixel owns the four bonds to its earlier neighbours.
#pragma once

#include <array>

#include "grid/buffer.hpp"
#include "grid/math.hpp"

namespace rgbdseg::potts {

struct Offset {
  int x, y;
};

constexpr int kLeft = 0, kUpLeft = 1, kUp = 2, kUpRight = 3, kDirections = 4;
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

// Eq. 8: J = max(0, 1 - distance / reach). It is 0 for negated distances: a projector shadow hides
// the very step that separates two leaves, so it must not couple them.
class Couplings {
 public:
  // The floor keeps rounding errors in a featureless image from counting as contrast.
  Couplings(BondMap<const float> distances, float reach)
      : distances(distances), per_distance_(1 / greater(reach, 1e-5f)) {}

  float operator[](int bond) const {
    const float distance = distances.data[bond], coupling = greater(1 - distance * per_distance_, 0);
    return bit_cast<int32_t>(distance) < 0 ? 0.f : coupling;
  }

  BondMap<const float> distances;

 private:
  float per_distance_;
};

}  // namespace rgbdseg::potts
