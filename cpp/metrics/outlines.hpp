// The outer outlines of all objects at once, in time that does not depend on how far each is scattered.
#pragma once

#include "grid/image.hpp"

namespace rgbdseg::metrics {

// Writes 1 where a pixel of a non-zero label has a 4-neighbour outside that label's object, and 0 elsewhere.
// An object's holes count as inside, with all that lies in them.
void mark_outlines(Image<const int32_t> labels, Image<uint8_t> marks);

}  // namespace rgbdseg::metrics
