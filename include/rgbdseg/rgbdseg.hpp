// The default method of rgbdseg, for C++17. Its labels are those of Python's rgbdseg.segment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace rgbdseg {

// An image that the caller owns, row by row. `step` is the bytes from one row to the next; 0 means packed.
template <class T>
struct Rows {
  const T* data = nullptr;
  std::size_t step = 0;
};

// All are of one size. Give the depth, registered to the colour image, in one of its two forms or not at all.
struct Images {
  int width = 0, height = 0;
  Rows<std::uint8_t> color;   // three bytes a pixel
  bool is_bgr = false;        // OpenCV's order, in place of RGB
  Rows<float> metres;         // along the optical axis; zero, negative and non-finite values are missing
  Rows<std::uint16_t> units;  // the same in units of `metres_per_unit`; 0 and 65535 are missing
  double metres_per_unit = 0.001;
  Rows<std::uint8_t> mask;  // optional; non-zero where to segment
};

// The colour camera, in pixels, without distortion. Axes: x right, y down, z forward.
struct Camera {
  float fx = 0, fy = 0, cx = 0, cy = 0;
};

struct Options {
  float granularity = 1;           // 0 gives faces, 1 whole objects, and up to 2 joins parts more readily
  int working_pixels = 320 * 240;  // raise it when objects are under 1/40 of the image's width
  int threads = 1;                 // the labels never depend on it
  // What is known of the support, in camera axes: its plane, as in the result, or only the direction of up.
  std::optional<std::array<float, 4>> support = {};
  std::optional<std::array<float, 3>> up = {};
};

struct Segmentation {
  // For each pixel, row by row.
  std::vector<std::int32_t> labels;   // every segment, from 1; 0 only where masked out
  std::vector<std::int32_t> objects;  // the same ids for objects, and 0 for the background
  // For each id, from 0.
  std::vector<bool> is_object;
  std::vector<float> confidence;  // an object's expected intersection over union with the true one
  // ax + by + cz + d is a point's height in metres above the plane that the objects stand on.
  std::optional<std::array<float, 4>> support;
};

// Throws std::invalid_argument, with the cause, for bad input. Any number of threads may call it at once.
Segmentation segment(const Images& images, const Camera& camera, const Options& options = {});

}  // namespace rgbdseg
