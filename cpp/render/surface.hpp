// Normals and texture colours of the surface that each pixel sees.
#pragma once

#include <vector>

#include "render/geometry.hpp"

namespace rgbdseg::render {

// An RGB image that repeats beyond texture coordinates 0..1.
struct Texture {
  const std::uint8_t* rgb = nullptr;
  int width = 0, height = 0;
};

struct Paint {
  const float* uv = nullptr;                 // (vertex_count, 2)
  const std::int32_t* texture_of = nullptr;  // (triangle_count), indices into `textures`
  std::vector<Texture> textures;
};

// `nearest` comes from `rasterize`. Normals are of unit length, in camera axes, on the camera's
// side of the surface, and smooth across shared vertices. Both outputs have three values a pixel,
// which are zero where `nearest` is negative.
void sample_surface(const Mesh& mesh, const Paint& paint, const Motion& to_camera, const Viewport& camera,
                    const std::int32_t* nearest, float* normals, std::uint8_t* albedo);

}  // namespace rgbdseg::render
