// Feature vectors (Wallenberg et al. 2011, eqs. 3-7) and their distances between neighbours.
#pragma once

#include <vector>

#include "grid/thread_pool.hpp"
#include "potts/lattice.hpp"

namespace rgbdseg::potts {

// Colours and hue lie in [0, 1]. Depth is relative to the frame's median. Slopes are dz/dx, dz/dy and
// their norm, in metres per metre, divided by the largest slope and clipped to ±1.
enum class Source { red, green, blue, hue, depth, slope_x, slope_y, slope_norm };

// A run of components of the feature vector, all computed from one source.
struct FeatureBlock {
  Source source;
  float weight;
  // The channel vectors (one a row) of evenly spaced values from `low` to `high`; hue's are scaled
  // by chroma. With no table, the value itself is the one component.
  Image<const float> table;
  float low = 0, high = 1;
};

struct Features {
  std::vector<FeatureBlock> blocks;
  float max_slope;
  float smoothing;  // sigma of the 3x3 Gaussian; 0 for none
};

// Writes |g_i - g_j| for every bond and returns the mean. Where a pixel lacks the depth that the
// features use, only colour is compared; if just one of the two lacks it, the distance is stored
// negated and left out of the mean. Bonds that leave the image or the mask hold infinity.
float bond_distances(const Frame& frame, Image<const uint8_t> mask, const Features& features,
                     BondMap<float> distances, ThreadPool& pool);

}  // namespace rgbdseg::potts
