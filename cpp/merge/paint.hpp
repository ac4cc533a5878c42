// From the grid back to the frame, placing the boundaries of objects pixel by pixel.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// Writes 1 + `segment_of` each pixel's macropixel, or 0 outside the mask. Near the boundary of an object,
// each pixel chooses between the two closest segments.
void paint_labels(const Graph& graph, const int32_t* segment_of, const Frame& frame,
                  Image<const uint8_t> mask, const Classifier& classifier, Image<int32_t> labels,
                  ThreadPool& pool);

}  // namespace rgbdseg::merge
