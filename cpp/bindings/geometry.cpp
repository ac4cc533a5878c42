#include "bindings/bindings.hpp"
#include "geometry/registration.hpp"

namespace rgbdseg {

void bind_geometry(py::module_& module) {
  module.def(
      "register_depth", [](const Array<float>& depth, const Array<float>& rays, std::array<float, 3> shift,
                           Intrinsics camera, std::array<float, 5> distortion, float widest,
                           float magnification, int width, int height, int threads) {
        const auto source = view<float>(depth, "depth");
        require(rays.ndim() == 3 && rays.shape(0) == 3 && rays.shape(1) == source.height &&
                    rays.shape(2) == source.width,
                "rays must have the shape (3, H, W)");
        require(width > 0 && height > 0 && py::ssize_t{width} * height <= kMostPixels, "bad size");
        const auto plane = [&](int axis) {
          return Image<const float>{rays.data(axis), source.width, source.height};
        };
        const Rig rig{{plane(0), plane(1), plane(2)},
                      {shift[0], shift[1], shift[2]},
                      {camera[0], camera[1], camera[2], camera[3]},
                      distortion,
                      widest,
                      magnification};
        Output<float> registered(width, height);
        run_released(threads, [&](ThreadPool& pool) { register_depth(source, rig, registered.image, pool); });
        return registered.array;
      });
}

}  // namespace rgbdseg
