#include "render/raster.hpp"

#include <algorithm>
#include <limits>

namespace rgbdseg::render {
namespace {

constexpr double kNearPlane = 0.01;
constexpr double kSlack = 1e-6;  // pixels; rounding must not open cracks along shared edges

// A closed interval of pixel coordinates.
struct Span {
  double low, high;

  bool empty() const { return !(low <= high); }
  int first() const { return static_cast<int>(std::ceil(low - kSlack)); }
  int last() const { return static_cast<int>(std::floor(high + kSlack)); }
};

Span rows_of(const std::array<Vec3, 3>& corners, const Viewport& camera) {
  const auto [near, far] = std::minmax({corners[0].z, corners[1].z, corners[2].z});
  if (far < kNearPlane) return {1, 0};
  if (near < kNearPlane) return {0, camera.height - 1.0};
  const auto row = [&](int i) { return camera.fy * corners[i].y / corners[i].z + camera.cy; };
  const auto [top, bottom] = std::minmax({row(0), row(1), row(2)});
  return {std::max(top, 0.0), std::min(bottom, camera.height - 1.0)};
}

Span columns_of(const EdgePlanes& planes, const Viewport& camera, Vec3 first_ray) {
  Span span{0, camera.width - 1.0};
  for (const Vec3& edge : planes.edges) {
    const double weight = dot(edge, first_ray);
    if (edge.x > 0) {
      span.low = std::max(span.low, -weight * camera.fx / edge.x);
    } else if (edge.x < 0) {
      span.high = std::min(span.high, -weight * camera.fx / edge.x);
    } else if (weight < 0) {
      return {1, 0};
    }
  }
  return span;
}

}  // namespace

std::vector<Vec3> moved_vertices(const Mesh& mesh, const Motion& motion) {
  std::vector<Vec3> moved(mesh.vertex_count);
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = motion.apply(load(mesh.vertices + 3 * i));
  return moved;
}

void rasterize(const Mesh& mesh, const Motion& to_camera, const Viewport& camera, float* depth,
               std::int32_t* nearest) {
  // The buffer holds inverse depth until the end, because that is linear along a row.
  std::fill_n(depth, camera.pixels(), 0.0f);
  std::fill_n(nearest, camera.pixels(), -1);
  const std::vector<Vec3> points = moved_vertices(mesh, to_camera);

  for (std::size_t t = 0; t < mesh.triangle_count; ++t) {
    const std::int32_t* index = mesh.triangles + 3 * t;
    const std::array<Vec3, 3> corners{points[index[0]], points[index[1]], points[index[2]]};
    const Span rows = rows_of(corners, camera);
    if (rows.empty()) continue;
    const EdgePlanes planes(corners[0], corners[1], corners[2]);
    if (!(planes.volume > 1e-18)) continue;  // edge-on, degenerate or not finite
    const Vec3 plane = (planes.edges[0] + planes.edges[1] + planes.edges[2]) * (1 / planes.volume);
    const double step = plane.x / camera.fx;

    for (int y = rows.first(), last_row = rows.last(); y <= last_row; ++y) {
      const Vec3 first_ray = camera.ray(0, y);
      const Span columns = columns_of(planes, camera, first_ray);
      if (columns.empty()) continue;
      const double start = dot(plane, first_ray);
      const std::size_t row = static_cast<std::size_t>(y) * camera.width;
      for (int x = columns.first(), last = columns.last(); x <= last; ++x) {
        const auto inverse = static_cast<float>(start + step * x);
        if (inverse > depth[row + x] && inverse < 1 / kNearPlane) {
          depth[row + x] = inverse;
          nearest[row + x] = static_cast<std::int32_t>(t);
        }
      }
    }
  }
  for (std::size_t i = 0; i < camera.pixels(); ++i) {
    depth[i] = depth[i] > 0 ? 1 / depth[i] : std::numeric_limits<float>::infinity();
  }
}

}  // namespace rgbdseg::render
