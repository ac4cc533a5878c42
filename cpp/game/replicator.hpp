// Clustering by evolutionary games (section 2.3), on any symmetric payoff matrix.
#pragma once

#include <vector>

#include "grid/thread_pool.hpp"

namespace rgbdseg::game {

struct Dynamics {
  float tolerance = 1e-4f;    // what a strategy may gain over the mean, as a share of the best payoff
  int max_iterations = 2000;  // in one game
  uint64_t seed = 0;
};

struct Clusters {
  std::vector<int32_t> cluster;    // for each strategy, from 0 in order of extraction
  std::vector<float> share;        // in the equilibrium of its cluster's game
  std::vector<uint8_t> converged;  // for each cluster
};

// Plays a game, removes its survivors as a cluster, and repeats. O(n²) an iteration.
Clusters peel_clusters(const float* payoff, int n, const Dynamics& dynamics, ThreadPool& pool);

}  // namespace rgbdseg::game
