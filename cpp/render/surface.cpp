#include "render/surface.hpp"

#include <algorithm>

#include "render/raster.hpp"

namespace rgbdseg::render {
namespace {

std::vector<Vec3> vertex_normals(const Mesh& mesh, const std::vector<Vec3>& points) {
  std::vector<Vec3> normals(points.size());
  for (std::size_t t = 0; t < mesh.triangle_count; ++t) {
    const std::int32_t* index = mesh.triangles + 3 * t;
    const Vec3 origin = points[index[0]];
    const Vec3 by_area = cross(points[index[1]] - origin, points[index[2]] - origin);
    for (int i = 0; i < 3; ++i) normals[index[i]] = normals[index[i]] + by_area;
  }
  for (Vec3& normal : normals) normal = unit(normal);
  return normals;
}

// The two texels around a coordinate, and the weight of the second out of 256.
struct Texels {
  std::size_t first, second;
  int weight;

  Texels(double coordinate, int size) {
    // Shifting by whole repeats makes truncation round down. The test also catches NaN.
    constexpr double kRepeats = 4096;
    const double shifted = std::abs(coordinate) < kRepeats ? coordinate + kRepeats : 0;
    const double within = shifted - static_cast<int>(shifted);
    const auto fixed = static_cast<std::size_t>(static_cast<std::int64_t>(within * (size - 1) * 256));
    first = fixed >> 8;
    second = std::min<std::size_t>(first + 1, size - 1);
    weight = static_cast<int>(fixed & 255);
  }
};

void sample_bilinear(const Texture& texture, double u, double v, std::uint8_t* rgb) {
  const Texels x(u, texture.width), y(v, texture.height);
  const auto along_row = [&](std::size_t row, int channel) {
    const std::uint8_t* line = texture.rgb + 3 * row * texture.width + channel;
    return line[3 * x.first] * (256 - x.weight) + line[3 * x.second] * x.weight;
  };
  for (int c = 0; c < 3; ++c) {
    const int sum = along_row(y.first, c) * (256 - y.weight) + along_row(y.second, c) * y.weight;
    rgb[c] = static_cast<std::uint8_t>(sum >> 16);
  }
}

}  // namespace

void sample_surface(const Mesh& mesh, const Paint& paint, const Motion& to_camera, const Viewport& camera,
                    const std::int32_t* nearest, float* normals, std::uint8_t* albedo) {
  const std::vector<Vec3> points = moved_vertices(mesh, to_camera);
  const std::vector<Vec3> smooth = vertex_normals(mesh, points);
  std::fill_n(normals, 3 * camera.pixels(), 0.0f);
  std::fill_n(albedo, 3 * camera.pixels(), std::uint8_t{0});

  for (int y = 0; y < camera.height; ++y) {
    const std::size_t row = static_cast<std::size_t>(y) * camera.width;
    // Each pass takes one run of pixels on the same triangle.
    for (int x = 0; x < camera.width;) {
      const std::int32_t t = nearest[row + x];
      if (t < 0) {
        ++x;
        continue;
      }
      const std::int32_t* index = mesh.triangles + 3 * static_cast<std::size_t>(t);
      const EdgePlanes planes(points[index[0]], points[index[1]], points[index[2]]);
      const Texture texture = paint.textures[paint.texture_of[t]];
      Vec3 corner_normals[3], corner_uv[3];  // uv.z is 1, so that it sums the weights
      for (int i = 0; i < 3; ++i) {
        const float* uv = paint.uv + 2 * static_cast<std::size_t>(index[i]);
        corner_uv[i] = {uv[0], uv[1], 1};
        corner_normals[i] = smooth[index[i]] * (planes.flipped ? 1 : -1);
      }
      for (; x < camera.width && nearest[row + x] == t; ++x) {
        const Vec3 ray = camera.ray(x, y);
        Vec3 normal, uv;
        for (int i = 0; i < 3; ++i) {
          const double weight = dot(planes.edges[i], ray);
          normal = normal + corner_normals[i] * weight;
          uv = uv + corner_uv[i] * weight;
        }
        normal = unit(normal);
        uv = uv * (1 / uv.z);
        const std::size_t at = 3 * (row + x);
        normals[at] = static_cast<float>(normal.x);
        normals[at + 1] = static_cast<float>(normal.y);
        normals[at + 2] = static_cast<float>(normal.z);
        sample_bilinear(texture, uv.x, uv.y, albedo + at);
      }
    }
  }
}

}  // namespace rgbdseg::render
