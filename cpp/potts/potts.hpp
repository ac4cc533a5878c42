// Wallenberg et al. 2011: channel coding for joint colour and depth segmentation.
#pragma once

#include "potts/features.hpp"
#include "potts/sampler.hpp"

namespace rgbdseg::potts {

struct Settings {
  Features features;
  float scale;  // h of eq. 8
  Sampling sampling;
  int min_size;
};

// Writes labels 1..n, with 0 outside the mask, and returns n.
int segment(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, Image<int32_t> labels,
            ThreadPool& pool);

}  // namespace rgbdseg::potts
