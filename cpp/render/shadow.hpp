// Shadow-map look-up, for lamps and for a depth camera's projector.
#pragma once

#include "render/geometry.hpp"

namespace rgbdseg::render {

// The scene as a source of light sees it.
struct ShadowMap {
  const float* depth = nullptr;
  Viewport lens;
  Motion from_camera;
};

// Writes the share, 0..1, of each pixel's surface that the source reaches. Shadow edges spread over
// `softness` metres either way along the surface. Whatever lies outside the map is lit.
void lit_share(const float* depth, const float* normals, const Viewport& camera, const ShadowMap& map,
               double softness, float* lit);

}  // namespace rgbdseg::render
