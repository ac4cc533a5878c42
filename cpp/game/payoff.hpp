// The payoff between macropixels (eqs. 1 to 4).
#pragma once

#include "game/spanning_tree.hpp"

namespace rgbdseg::game {

struct Player {
  float u, v;     // mean chroma, on the scale of 0 to 255
  int32_t pixel;  // its member nearest the centroid, with depth if any has
};

// One for each of the macropixels 1..count; 0 is outside the mask. Each must have a pixel.
std::vector<Player> find_players(Image<const Rgb> color, Image<const float> depth,
                                 Image<const int32_t> macropixels, int count, ThreadPool& pool);

// An n×n matrix with a zero diagonal. `tree` is that of `depth`, and the sigmas are variances.
std::vector<float> payoff_matrix(const std::vector<Player>& players, const SpanningTree& tree,
                                 Image<const float> depth, Pinhole camera, float sigma_c, float sigma_z,
                                 ThreadPool& pool);

}  // namespace rgbdseg::game
