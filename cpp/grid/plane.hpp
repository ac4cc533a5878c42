// An image with a margin, so that windows need no bounds checks.
#pragma once

#include "grid/buffer.hpp"

namespace rgbdseg {

template <class T>
struct Plane {
  static constexpr int kMargin = 4;

  Plane() = default;
  Plane(int columns, int rows)
      : width(columns),
        height(rows),
        pitch(columns + 2 * kMargin),
        pixels(static_cast<size_t>(pitch) * (rows + 2 * kMargin)) {}

  T* row(int y) const { return pixels.data() + static_cast<ptrdiff_t>(y + kMargin) * pitch + kMargin; }
  T& operator()(int x, int y) const { return row(y)[x]; }

  // Sets the part of the margin that lies beside row y, and above or below it if it is the first or last.
  void fill_margin(int y, T value) const {
    std::fill(y == 0 ? pixels.begin() : row(y) - kMargin, row(y), value);
    std::fill(row(y) + width, y == height - 1 ? pixels.end() : row(y) + width + kMargin, value);
  }

  // As fill_margin, with beyond(the nearest pixel).
  template <class Beyond>
  void extend_margin(int y, const Beyond& beyond) const {
    std::fill_n(row(y) - kMargin, kMargin, beyond(row(y)[0]));
    std::fill_n(row(y) + width, kMargin, beyond(row(y)[width - 1]));
    const T *first = row(y) - kMargin, *last = first + pitch;
    for (int i = 1; i <= kMargin; ++i) {
      if (y == 0) std::transform(first, last, row(-i) - kMargin, beyond);
      if (y == height - 1) std::transform(first, last, row(y + i) - kMargin, beyond);
    }
  }

  int width = 0, height = 0, pitch = 0;
  Buffer<T> pixels;
};

}  // namespace rgbdseg
