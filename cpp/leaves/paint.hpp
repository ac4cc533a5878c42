// From the network's cells back to the frame's pixels.
#pragma once

#include "grid/thread_pool.hpp"
#include "leaves/group.hpp"

namespace rgbdseg::leaves {

// The part of the frame that the network saw.
struct Window {
  int left, top, width, height;
};

// Labels are 1..n, and 0 outside the mask. Returns each label's confidence from 0, and -1 for background.
std::vector<float> paint(const Answers& answers, const Grouping& grouping, Window window,
                         Image<const uint8_t> mask, Image<int32_t> labels, ThreadPool& pool);

}  // namespace rgbdseg::leaves
