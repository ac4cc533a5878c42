// A small window of the image, in which features are made and compared without leaving the fastest cache.
// Its rows follow each other without gaps, so that each pass is one long loop of a fixed length.
#pragma once

#include <algorithm>

#include "grid/dispatch.hpp"
#include "grid/image.hpp"

namespace rgbdseg::potts {

struct Tile {
  // Bonds reach one pixel to the sides and upwards, and the smoothing one more all round.
  static constexpr int kMargin = 2, kColumns = 60, kRows = 16;
  static constexpr int kPitch = kColumns + 2 * kMargin, kSize = (kRows + kMargin + 1) * kPitch;
  static constexpr int kFirstOwn = kMargin * kPitch;

  // With room at both ends for the loops that look one pixel along the row.
  template <class T>
  struct Values {
    T& operator[](int index) { return (storage + kSlack)[index]; }
    const T& operator[](int index) const { return (storage + kSlack)[index]; }

    template <class F>
    void fill(const F& value_at, int first = 0, int last = kSize) {
      RGBDSEG_SIMD
      for (int i = first; i < last; ++i) (*this)[i] = value_at(i);
    }

    static constexpr int kSlack = 16;
    alignas(64) T storage[kSize + 2 * kSlack] = {};
  };

  // The pixels of the tile, shifted by (dx, dy), with zero beyond the image.
  template <class T>
  void load(Image<const T> image, Values<T>& values, int dx = 0, int dy = 0) const {
    const int x = left - kMargin + dx;
    const int first = std::max(-x, 0), last = std::clamp(width - x, first, kPitch);
    for (int i = 0, y = top - kMargin + dy; i < kSize; i += kPitch, ++y) {
      const bool inside = y >= 0 && y < height;
      if (inside && last - first == kPitch) {
        std::copy_n(image.row(y) + x, kPitch, &values[i]);
        continue;
      }
      std::fill_n(&values[i], kPitch, T{});
      if (inside) std::copy_n(image.row(y) + (x + first), last - first, &values[i + first]);
    }
  }

  // Repeats the image's outermost pixels once beyond it.
  void extend(Values<float>& values) const {
    const int beyond_right = width - left + kMargin, rows = std::min(height - top, kRows + 1);
    const int beyond_bottom = (rows + kMargin) * kPitch;
    for (int i = 0; i < kSize; i += kPitch) {
      if (left == 0) values[i + kMargin - 1] = values[i + kMargin];
      if (beyond_right < kPitch) values[i + beyond_right] = values[i + beyond_right - 1];
    }
    if (top == 0) std::copy_n(&values[kFirstOwn], kPitch, &values[kFirstOwn - kPitch]);
    if (rows <= kRows) std::copy_n(&values[beyond_bottom - kPitch], kPitch, &values[beyond_bottom]);
  }

  int left, top;      // of its own pixels, which lie within the margin
  int width, height;  // of the image
};

}  // namespace rgbdseg::potts
