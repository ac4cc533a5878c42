// One step of the k-means that makes macropixels. The grid is cut into square tiles with a centre at each
// corner, and a pixel chooses among its tile's four. Vector lanes hold the same pixel of 16 neighbouring
// tiles, so no step gathers or scatters.
#pragma once

#include "grid/transpose.hpp"
#include "merge/macropixels.hpp"

namespace rgbdseg::merge::tiles {

constexpr int kLanes = 16, kCorners = 4, kMostPixels = kLargestCell * kLargestCell;

// Pixels carry the first channels, in the order of GridPixel. Sums over pixels carry all.
enum Channel { kLight, kRed, kYellow, kInverseDepth, kNx, kNy, kNz, kResidual, kLight2, kSums };
// A centre has means in the channels before kResidual, and then these.
enum { kSlopeX = kResidual, kSlopeY, kAtX, kAtY, kHasDepth, kPenalty, kCentreChannels };

constexpr float kUnborn = 1e6f;  // the distance to a centre that has no pixels

using Pixels = Lanewise<GridPixel, kLanes>;
using Centres = float[kCentreChannels][kLanes];
using Choices = int32_t[kLanes];  // a corner, or -1 outside the mask

// A count of pixels and the sums of their offsets from a centre's start, packed so that one addition does.
struct Tally {
  static int32_t of(int x, int y) { return 1 | (x + kLargestCell) << 9 | (y + kLargestCell) << 20; }
  explicit Tally(int32_t bits)
      : count(static_cast<float>(bits & 511)),
        x(static_cast<float>(bits >> 9 & 2047) - kLargestCell * count),
        y(static_cast<float>(bits >> 20) - kLargestCell * count) {}
  static_assert(kLargestCell <= 8, "the sums over four tiles must fit their bits");

  float count, x, y;
};

// Sums over the pixels of a row of centres.
struct Sums {
  explicit Sums(int centres) : values(centres, kSums), tallies(centres, 2) { clear(); }

  void clear() const {
    std::fill(values.pixels.begin(), values.pixels.end(), 0.f);
    std::fill(tallies.pixels.begin(), tallies.pixels.end(), 0);
  }
  // Sets these to a + b. They may be one of them.
  void add(const Sums& a, const Sums& b) const {
    add(a.values, b.values, values), add(a.tallies, b.tallies, tallies);
  }

  Raster<float> values;
  Raster<int32_t> tallies;  // of all pixels, and of those with depth

 private:
  template <class T>
  static void add(const Image<T> a, const Image<T> b, const Image<T> sum) {
    const int size = sum.size();
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) sum[i] = a[i] + b[i];
  }
};

// The pixels of a tile that take part in a pass, row by row.
struct Sample {
  // Half the pixels, as on a chessboard, are enough to move the centres.
  Sample(int cell, bool whole) {
    for (int dy = 0; dy < cell; ++dy) {
      for (int dx = whole ? 0 : dy % 2; dx < cell; dx += whole ? 1 : 2, ++count) {
        pixel[count] = dy * cell + dx;
        for (int corner = 0; corner < kCorners; ++corner) {
          const int right = dx - (corner & 1) * cell, down = dy - (corner >> 1) * cell;
          x[count][corner] = static_cast<float>(right), y[count][corner] = static_cast<float>(down);
          tally[count][corner] = Tally::of(right, down);
        }
      }
    }
  }

  int count = 0, pixel[kMostPixels];
  // From each corner.
  float x[kMostPixels][kCorners], y[kMostPixels][kCorners];
  int32_t tally[kMostPixels][kCorners];
};

// Without `kSolid`, none of the pixels may have depth.
template <bool kSolid>
void choose(const Surface& surface, int cell, const Sample& sample, const Pixels* pixels,
            const Centres* centres, Choices* choices) {
  const float space_weight = 1.f / (cell * cell), noise = 2.5f * surface.noise,
              slack = 0.5f / surface.camera.fx;
  for (int n = 0; n < sample.count; ++n) {
    const auto& pixel = pixels[sample.pixel[n]].fields;
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) {
      const float inverse_depth = pixel[kInverseDepth][l],
                  has_depth = kSolid && inverse_depth > 0 ? 1.f : 0.f;
      const float plane_weight = has_depth / square(noise + slack * std::abs(inverse_depth));
      const float normal_weight = has_depth * kNormalWeight, hole_penalty = kHolePenalty + 3 * has_depth;
      float least = 0;
      int32_t best = 0;
      RGBDSEG_UNROLL
      for (int corner = 0; corner < kCorners; ++corner) {
        const Centres& c = centres[corner];
        const float x = sample.x[n][corner], y = sample.y[n][corner];
        const auto gap = [&](int channel) { return square(pixel[channel][l] - c[channel][l]); };
        const float color =
            lesser(gap(kLight) * kLightWeight + (gap(kRed) + gap(kYellow)) * kChromaWeight, kMostColor);
        const float off_plane = inverse_depth - (c[kInverseDepth][l] + c[kSlopeX][l] * x + c[kSlopeY][l] * y);
        const float shape = lesser(square(off_plane) * plane_weight, kMostPlane) +
                            (gap(kNx) + gap(kNy) + gap(kNz)) * normal_weight;
        const float space = square(x - c[kAtX][l]) + square(y - c[kAtY][l]);
        const float distance = color + space * space_weight + c[kPenalty][l] +
                               (has_depth != c[kHasDepth][l] ? hole_penalty
                                : kSolid                     ? shape
                                                             : 0);
        best = distance < least ? corner : best;
        least = corner == 0 ? distance : lesser(distance, least);
      }
      choices[n][l] = inverse_depth < 0 ? -1 : best;
    }
  }
}

// Sums the colour or the geometry of the pixels that chose one corner, into the centres from `first` on.
// Both at once would not fit in the registers. Only `kLast` needs kLight2 and kResidual.
template <bool kGeometry, bool kLast>
void sum_chosen(const Sample& sample, int count, const Pixels* pixels, const Choices* choices, int corner,
                const Sums& sums, int first) {
  constexpr int kFirst = kGeometry ? kInverseDepth : kLight, kPlain = kGeometry ? 4 + kLast : 3;
  constexpr int kChannels = kPlain + (kLast && !kGeometry);
  float sum[kChannels][kLanes] = {};
  int32_t tally[kLanes] = {};
  for (int n = 0; n < count; ++n) {
    const auto& pixel = pixels[sample.pixel[n]].fields;
    const int32_t place = sample.tally[n][corner];
    const auto mine = [&](int l) { return -(choices[n][l] == corner); };
    RGBDSEG_UNROLL
    for (int c = 0; c < kChannels; ++c) {
      const float* values = pixel[c < kPlain ? kFirst + c : kLight];
      RGBDSEG_SIMD
      for (int l = 0; l < kLanes; ++l) {
        const float value = values[l];
        sum[c][l] += bit_cast<float>(bit_cast<int32_t>(c < kPlain ? value : square(value)) & mine(l));
      }
    }
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l)
      tally[l] += place & mine(l) & -(!kGeometry | (pixel[kInverseDepth][l] > 0));
  }
  RGBDSEG_UNROLL
  for (int c = 0; c < kChannels; ++c) {
    float* out = sums.values.row(c < kPlain ? kFirst + c : kLight2) + first;
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) out[l] = sum[c][l];
  }
  int32_t* out = sums.tallies.row(kGeometry) + first;
  RGBDSEG_SIMD
  for (int l = 0; l < kLanes; ++l) out[l] = tally[l];
}

}  // namespace rgbdseg::merge::tiles
