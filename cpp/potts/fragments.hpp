// Clean-up after clustering, which leaves the pixels on every boundary as tiny segments.
#pragma once

#include "grid/thread_pool.hpp"
#include "potts/lattice.hpp"

namespace rgbdseg::potts {

// Floods the segments smaller than `min_size` from the larger ones, along the shortest feature
// distances first, and returns the new count. Pixels on a segment's rim or in a hole of the depth
// count for little, so that long thin ribbons and shadows are absorbed too.
int absorb_fragments(Image<int32_t> segments, int count, BondMap<const float> distances,
                     Image<const float> depth, int min_size, ThreadPool& pool);

}  // namespace rgbdseg::potts
