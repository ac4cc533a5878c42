// What the bindings share: checked array views, and running the core without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "grid/image.hpp"
#include "grid/thread_pool.hpp"

namespace rgbdseg {

namespace py = pybind11;

void bind_game(py::module_& module);
void bind_geometry(py::module_& module);
void bind_grid(py::module_& module);
void bind_measure(py::module_& module);
void bind_merge(py::module_& module);
void bind_metrics(py::module_& module);
void bind_potts(py::module_& module);
void bind_render(py::module_& module);
void bind_tracking(py::module_& module);

// NumPy copies what is not in this form. A view into a file or a message may be unaligned.
constexpr int kAligned = 0x0100;  // NPY_ARRAY_ALIGNED, for which pybind11 has no public name
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast | kAligned>;

// Indices of pixels and of their bonds are 32-bit.
constexpr py::ssize_t kMostPixels = py::ssize_t{1} << 28;

inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

// A view of an (H, W) array, or of an (H, W, n) array whose pixels are structs of n values.
template <class Pixel, class T>
Image<const Pixel> view(const Array<T>& array, const char* name) {
  constexpr py::ssize_t channels = sizeof(Pixel) / sizeof(T);
  const bool fits = channels == 1 ? array.ndim() == 2 : array.ndim() == 3 && array.shape(2) == channels;
  require(fits && array.size() > 0 && array.size() / channels <= kMostPixels,
          std::string(name) + " must be a non-empty image with " + std::to_string(channels) + " channel(s)");
  return {reinterpret_cast<const Pixel*>(array.data()), static_cast<int>(array.shape(1)),
          static_cast<int>(array.shape(0))};
}

using Intrinsics = std::array<float, 4>;  // fx, fy, cx, cy

inline Frame view_frame(const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera) {
  const Frame frame{
      view<Rgb>(color, "color"), view<float>(depth, "depth"), {camera[0], camera[1], camera[2], camera[3]}};
  require(frame.color.width == frame.depth.width && frame.color.height == frame.depth.height,
          "color and depth must have the same size");
  require(camera[0] > 0 && camera[1] > 0, "focal lengths must be positive");
  return frame;
}

inline Image<const uint8_t> view_mask(const Array<uint8_t>& mask, const Frame& frame) {
  const auto inside = view<uint8_t>(mask, "mask");
  require(inside.width == frame.color.width && inside.height == frame.color.height,
          "the mask must have the size of the frame");
  return inside;
}

// A label image whose ids can index a table of `count` entries.
inline Image<const int32_t> view_ids(const Array<int32_t>& labels, py::ssize_t count) {
  const auto ids = view<int32_t>(labels, "labels");
  uint32_t largest = 0;
  vectorized([&] {
    uint32_t most = 0;
    for (int i = 0, size = ids.size(); i < size; ++i) most = std::max(most, static_cast<uint32_t>(ids[i]));
    largest = most;
  });
  require(largest < count, "labels must lie between 0 and the largest known id");
  return ids;
}

// A new NumPy image, with a view for the core to fill.
template <class T>
struct Output {
  Output(int width, int height) : array({height, width}), image{array.mutable_data(), width, height} {}
  Array<T> array;
  Image<T> image;
};

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// Runs work(pool) with the GIL released. Ctrl-C stops it.
template <class F>
auto run_released(int threads, const F& work, std::function<void()> errand = {}) {
  py::gil_scoped_release released;
  const auto check_signals = [] {
    py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  ThreadPool pool(threads, check_signals, std::move(errand));
  return work(pool);
}

// As run_released, but one of the threads first calls `errand`, which keeps it busy through serial parts
// of the work. Returns what `errand` did.
template <class F>
py::object run_released_beside(const py::function& errand, int threads, const F& work) {
  py::object result;
  std::exception_ptr error;
  run_released(threads, work, [&] {
    py::gil_scoped_acquire held;
    try {
      result = errand();
    } catch (const std::exception&) {
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
  return result ? result : errand();  // there was no second thread
}

}  // namespace rgbdseg
