// Which of the objects in a frame are which of the earlier ones.
#pragma once

#include "tracking/sightings.hpp"

namespace rgbdseg::tracking {

struct Track {
  Summary summary;
  const Offsets* offsets;
  int64_t unseen, sightings;  // frames since it was last seen, and in which it was
  bool placed;                // known to be in its place, unless the object itself has moved
  double least_likeness;      // of colour, depth and size, from 0 to 1
};

// The index in `seen` of each track's object, or -1. `rows` shows those indices on the grid. All tracks are
// moved with the scene, so that hidden ones keep up.
std::vector<int32_t> match(std::vector<Track>& tracks, const std::vector<Summary>& seen,
                           Image<const int32_t> rows);

}  // namespace rgbdseg::tracking
