#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <string>

#include "bindings/bindings.hpp"
#include "render/overlay.hpp"
#include "render/raster.hpp"
#include "render/shadow.hpp"
#include "render/surface.hpp"

namespace py = pybind11;

namespace rgbdseg {
namespace {

template <class T>
using Dense = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Intrinsics = std::array<double, 4>;  // fx, fy, cx, cy

constexpr py::ssize_t kAnyLength = -1;
constexpr py::ssize_t kLongestSide = 1 << 15;

void require_shape(const py::array& array, std::vector<py::ssize_t> shape, const std::string& name) {
  bool fits = static_cast<std::size_t>(array.ndim()) == shape.size();
  std::string wanted;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    fits = fits && (shape[i] == kAnyLength || shape[i] == array.shape()[i]);
    wanted += (i ? ", " : "") + (shape[i] == kAnyLength ? "any" : std::to_string(shape[i]));
  }
  if (!fits) throw py::value_error(name + " must have shape (" + wanted + ")");
}

void require_indices(const Dense<std::int32_t>& indices, py::ssize_t low, py::ssize_t end,
                     const std::string& name) {
  const auto outside = [&](std::int32_t index) { return index < low || index >= end; };
  if (std::any_of(indices.data(), indices.data() + indices.size(), outside)) {
    throw py::value_error(name + " must hold indices from " + std::to_string(low) + " to " +
                          std::to_string(end - 1));
  }
}

render::Mesh as_mesh(const Dense<float>& vertices, const Dense<std::int32_t>& triangles) {
  require_shape(vertices, {kAnyLength, 3}, "vertices");
  require_shape(triangles, {kAnyLength, 3}, "triangles");
  require_indices(triangles, 0, vertices.shape(0), "triangles");
  return {vertices.data(), static_cast<std::size_t>(vertices.shape(0)), triangles.data(),
          static_cast<std::size_t>(triangles.shape(0))};
}

render::Motion as_motion(const Dense<double>& matrix) {
  require_shape(matrix, {4, 4}, "a rigid motion");
  render::Motion motion;
  std::copy_n(matrix.data(), motion.m.size(), motion.m.begin());
  return motion;
}

render::Viewport as_viewport(const Intrinsics& k, py::ssize_t width, py::ssize_t height) {
  if (!(k[0] > 0 && k[1] > 0 && std::isfinite(k[0] + k[1] + k[2] + k[3]))) {
    throw py::value_error("intrinsics must be finite, with positive focal lengths");
  }
  if (std::min(width, height) < 1 || std::max(width, height) > kLongestSide) {
    throw py::value_error("image sides must be from 1 to " + std::to_string(kLongestSide));
  }
  return {k[0], k[1], k[2], k[3], static_cast<int>(width), static_cast<int>(height)};
}

render::Viewport viewport_of(const Intrinsics& k, const py::array& image, const std::string& name) {
  require_shape(image, {kAnyLength, kAnyLength}, name);
  return as_viewport(k, image.shape(1), image.shape(0));
}

py::tuple rasterize(const Dense<float>& vertices, const Dense<std::int32_t>& triangles,
                    const Dense<double>& to_camera, const Intrinsics& intrinsics, int width, int height) {
  const render::Mesh mesh = as_mesh(vertices, triangles);
  const render::Motion motion = as_motion(to_camera);
  const render::Viewport camera = as_viewport(intrinsics, width, height);
  Dense<float> depth({height, width});
  Dense<std::int32_t> nearest({height, width});
  {
    py::gil_scoped_release unlocked;
    render::rasterize(mesh, motion, camera, depth.mutable_data(), nearest.mutable_data());
  }
  return py::make_tuple(depth, nearest);
}

py::tuple sample_surface(const Dense<float>& vertices, const Dense<std::int32_t>& triangles,
                         const Dense<float>& uv, const Dense<std::int32_t>& texture_of,
                         const std::vector<Dense<std::uint8_t>>& textures, const Dense<double>& to_camera,
                         const Intrinsics& intrinsics, const Dense<std::int32_t>& nearest) {
  const render::Mesh mesh = as_mesh(vertices, triangles);
  const render::Motion motion = as_motion(to_camera);
  const render::Viewport camera = viewport_of(intrinsics, nearest, "nearest");
  require_indices(nearest, -1, triangles.shape(0), "nearest");
  require_shape(uv, {vertices.shape(0), 2}, "uv");
  require_shape(texture_of, {triangles.shape(0)}, "texture_of");
  require_indices(texture_of, 0, static_cast<py::ssize_t>(textures.size()), "texture_of");
  render::Paint paint{uv.data(), texture_of.data(), {}};
  for (const auto& texture : textures) {
    require_shape(texture, {kAnyLength, kAnyLength, 3}, "a texture");
    if (texture.size() == 0) throw py::value_error("a texture must have at least one pixel");
    paint.textures.push_back(
        {texture.data(), static_cast<int>(texture.shape(1)), static_cast<int>(texture.shape(0))});
  }
  Dense<float> normals({camera.height, camera.width, 3});
  Dense<std::uint8_t> albedo({camera.height, camera.width, 3});
  {
    py::gil_scoped_release unlocked;
    render::sample_surface(mesh, paint, motion, camera, nearest.data(), normals.mutable_data(),
                           albedo.mutable_data());
  }
  return py::make_tuple(normals, albedo);
}

Dense<float> lit_share(const Dense<float>& depth, const Dense<float>& normals, const Intrinsics& intrinsics,
                       const Dense<float>& shadow_map, const Intrinsics& source_intrinsics,
                       const Dense<double>& to_source, double softness) {
  const render::Viewport camera = viewport_of(intrinsics, depth, "depth");
  require_shape(normals, {camera.height, camera.width, 3}, "normals");
  const render::ShadowMap map{shadow_map.data(), viewport_of(source_intrinsics, shadow_map, "shadow_map"),
                              as_motion(to_source)};
  Dense<float> lit({camera.height, camera.width});
  {
    py::gil_scoped_release unlocked;
    render::lit_share(depth.data(), normals.data(), camera, map, softness, lit.mutable_data());
  }
  return lit;
}

}  // namespace

void bind_render(py::module_& module) {
  module.def("draw_overlay", [](const Array<uint8_t>& color, const Array<int32_t>& labels,
                                const Array<int32_t>& objects, const Array<uint8_t>& tints) {
    const auto photo = view<Rgb>(color, "color");
    const auto segments = view<int32_t>(labels, "labels"), ids = view_ids(objects, tints.size() / 3);
    for (const auto& image : {segments, ids})
      require(image.width == photo.width && image.height == photo.height,
              "labels must have the size of the picture");
    Array<uint8_t> picture({photo.height, photo.width, 3});
    const Image<Rgb> drawn{reinterpret_cast<Rgb*>(picture.mutable_data()), photo.width, photo.height};
    run_released(1, [&](ThreadPool&) {
      render::draw_overlay(photo, segments, ids, reinterpret_cast<const Rgb*>(tints.data()), drawn);
    });
    return picture;
  });

  using namespace py::literals;
  module.def("rasterize", &rasterize, "vertices"_a, "triangles"_a, "to_camera"_a, "intrinsics"_a, "width"_a,
             "height"_a, "Each pixel's depth and nearest triangle, or infinity and -1.");
  module.def("sample_surface", &sample_surface, "vertices"_a, "triangles"_a, "uv"_a, "texture_of"_a,
             "textures"_a, "to_camera"_a, "intrinsics"_a, "nearest"_a,
             "Each pixel's unit normal, in camera axes, and texture colour.");
  module.def("lit_share", &lit_share, "depth"_a, "normals"_a, "intrinsics"_a, "shadow_map"_a,
             "source_intrinsics"_a, "to_source"_a, "softness"_a,
             "The share of each pixel's surface that a source of light reaches.");
}

}  // namespace rgbdseg
