// The best places for a suction cup on each object.
#pragma once

#include "grid/thread_pool.hpp"
#include "picks/seat.hpp"
#include "picks/stacking.hpp"

namespace rgbdseg::picks {

struct Pick {
  int object;
  Seat seat;
  float flatness, quality;  // 0 to 1; the second takes in the first
};

// At most `per_object` on each, a cup apart or more, in the order of the objects and then best first.
std::vector<Pick> find_picks(const Scene& scene, const Samples& samples, float radius, int per_object,
                             ThreadPool& pool);

}  // namespace rgbdseg::picks
