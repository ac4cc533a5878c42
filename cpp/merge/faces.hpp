// Splitting objects into faces, for granularities below 1.
#pragma once

#include <vector>

#include "merge/borders.hpp"

namespace rgbdseg::merge {

// Splits the regions marked in `split` where their normals differ by more than `limit`, as a chord of
// the unit sphere. Renumbers `region_of` (-1 for an empty macropixel), and returns each face's region.
std::vector<int32_t> split_faces(const Macropixels& macropixels, const std::vector<Buffer<Border>>& bands,
                                 const std::vector<uint8_t>& split, float limit, int32_t* region_of);

}  // namespace rgbdseg::merge
