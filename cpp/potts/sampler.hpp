// Swendsen-Wang sampling of the Potts model, and superparamagnetic clustering (Blatt et al. 1996).
#pragma once

#include "grid/thread_pool.hpp"
#include "potts/lattice.hpp"

namespace rgbdseg::potts {

struct Sampling {
  int states = 30;
  float temperature = 0.05f;
  int sweeps = 100;
  bool aligned_start = true;
  // Join coupled neighbours that shared a cluster in over half the sweeps; otherwise take the last
  // sweep's clusters.
  bool majority = true;
  uint64_t seed = 0;
};

// Runs the chain, writes segments numbered from 0 and returns their count.
// `spins`, unless empty, receives the last state.
// Time: O(pixels + sweeps * bonds that fail at least once).
int sample(const Couplings& couplings, const Sampling& settings, Image<int32_t> segments,
           Image<int32_t> spins, ThreadPool& pool);

}  // namespace rgbdseg::potts
