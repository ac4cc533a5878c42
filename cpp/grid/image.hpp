// Views of row-major images that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rgbdseg {

struct Rgb {
  uint8_t r, g, b;
};

template <class T>
struct Image {
  T* data = nullptr;
  int width = 0;
  int height = 0;

  T* row(int y) const { return data + static_cast<ptrdiff_t>(y) * width; }
  T& operator()(int x, int y) const { return row(y)[x]; }
  T& operator[](ptrdiff_t index) const { return data[index]; }
  int size() const { return width * height; }
  operator Image<const T>() const { return {data, width, height}; }
};

struct Pinhole {
  float fx, fy, cx, cy;
};

// Depth is in metres, with NaN for missing; `depth > 0` is therefore the test for a valid value.
struct Frame {
  Image<const Rgb> color;
  Image<const float> depth;
  Pinhole camera;
};

inline int ceil_div(int a, int b) { return (a + b - 1) / b; }

}  // namespace rgbdseg
