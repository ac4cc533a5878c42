// A z-buffer triangle rasteriser.
#pragma once

#include <vector>

#include "render/geometry.hpp"

namespace rgbdseg::render {

std::vector<Vec3> moved_vertices(const Mesh& mesh, const Motion& motion);

// Writes each pixel's depth and the index of its nearest triangle: infinity and -1 where there is
// none. Triangles have two sides, and whatever is nearer than 1 cm is clipped.
// Time is linear in the triangles plus the pixels they cover.
void rasterize(const Mesh& mesh, const Motion& to_camera, const Viewport& camera, float* depth,
               std::int32_t* nearest);

}  // namespace rgbdseg::render
