// Vectors, views and meshes: what the stages of the scene renderer share.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "geometry/vector.hpp"

namespace rgbdseg::render {

using Vec3 = Double3;

inline Vec3 load(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

// A rigid motion: the top three rows of a 4x4 matrix, row by row.
struct Motion {
  std::array<double, 12> m{};

  Vec3 rotate(Vec3 p) const {
    return {m[0] * p.x + m[1] * p.y + m[2] * p.z, m[4] * p.x + m[5] * p.y + m[6] * p.z,
            m[8] * p.x + m[9] * p.y + m[10] * p.z};
  }
  Vec3 apply(Vec3 p) const { return rotate(p) + Vec3{m[3], m[7], m[11]}; }
};

// A camera and the size of its image. Pixel centres lie at whole coordinates.
struct Viewport {
  double fx = 1, fy = 1, cx = 0, cy = 0;
  int width = 0, height = 0;

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
  Vec3 ray(int x, int y) const { return {(x - cx) * (1 / fx), (y - cy) * (1 / fy), 1}; }
};

// Borrowed arrays. Every index in `triangles` is below `vertex_count`.
struct Mesh {
  const float* vertices = nullptr;  // (vertex_count, 3)
  std::size_t vertex_count = 0;
  const std::int32_t* triangles = nullptr;  // (triangle_count, 3)
  std::size_t triangle_count = 0;
};

// A triangle as the origin sees it. dot(edges[i], ray) is the unnormalised, perspective-correct
// weight of corner i where the ray meets the triangle's plane, at depth volume / sum of weights.
// This holds for corners behind the camera too, so no triangle needs cutting.
struct EdgePlanes {
  std::array<Vec3, 3> edges;
  double volume;
  bool flipped;  // whether the corners' winding puts the normal towards the origin

  EdgePlanes(Vec3 a, Vec3 b, Vec3 c)
      : edges{cross(b, c), cross(c, a), cross(a, b)},
        volume(dot(a, cross(b - a, c - a))),
        flipped(volume < 0) {
    if (!flipped) return;
    volume = -volume;
    for (Vec3& edge : edges) edge = edge * -1;
  }
};

}  // namespace rgbdseg::render
