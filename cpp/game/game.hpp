// Macropixels and a clustering game (Bergamasco et al. 2012).
#pragma once

#include "game/replicator.hpp"

namespace rgbdseg::game {

// Sizes are for the frame at hand.
struct Settings {
  float smoothing = 0.5f, k = 500;
  int min_size = 20;
  float depth_variance = 3e-4f;  // σ_t, in square metres
  int max_macropixels = 300;
  int depth_radius = 3;
  float sigma_c = 1500, sigma_z = 0.7f;
  Dynamics dynamics;
};

// All labels are 1..n, with 0 outside the mask, where the frame must be without depth.
void find_macropixels(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                      Image<int32_t> labels, ThreadPool& pool);

// Between the given macropixels 1..count.
std::vector<float> find_payoff(const Frame& frame, Image<const uint8_t> mask, const Settings& settings,
                               Image<const int32_t> macropixels, int count, ThreadPool& pool);

void segment(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, Image<int32_t> labels,
             ThreadPool& pool);

}  // namespace rgbdseg::game
