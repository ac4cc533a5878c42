// What the leaf network says of each cell. The channels are those of methods/leaves/channels.py.
#pragma once

#include <array>

#include "grid/image.hpp"
#include "grid/math.hpp"

namespace rgbdseg::leaves {

enum Channel { kFoliage, kEdge = 4, kCertainty, kLogSize, kOffset, kIdentity = 9, kChannels = 16 };
constexpr int kCell = 2;
constexpr float kLogSizeShift = 2.5f, kOffsetCells = 8, kSpread = 0.35f;

// Where a cell says that its leaf's middle is, and then its identity.
constexpr int kDimensions = kChannels - kOffset;
using Embedding = std::array<float, kDimensions>;

struct Answers {
  const float* values;  // (kChannels, height, width)
  int width, height;

  int size() const { return width * height; }
  // A model from a file may give anything, and the values become indices.
  float at(int channel, int cell) const {
    return clamp(values[static_cast<ptrdiff_t>(channel) * size() + cell], -1000, 1000);
  }
  // The logit of foliage at a pixel of the network's input.
  float foliage(int x, int y) const { return at(kFoliage + y % 2 * 2 + x % 2, y / 2 * width + x / 2); }
  Embedding embedding(int cell) const {
    Embedding e;
    for (int d = 0; d < kDimensions; ++d) e[d] = at(kOffset + d, cell);
    e[0] = static_cast<float>(cell % width) + kOffsetCells * e[0];
    e[1] = static_cast<float>(cell / width) + kOffsetCells * e[1];
    return e;
  }
};

struct Leaf {
  Embedding mean;
  float size;  // the square root of its area in cells, as the network judged it
  float confidence;

  float spread() const { return kSpread * size + 1; }
  // Under 1 for the leaf's own cells.
  float distance(const Embedding& e) const {
    float sum = (square(e[0] - mean[0]) + square(e[1] - mean[1])) / square(spread());
    for (int d = 2; d < kDimensions; ++d) sum += square(e[d] - mean[d]);
    return sum;
  }
};

}  // namespace rgbdseg::leaves
