// The exact shortcut of the sampler. In each sweep a satisfied bond fails to freeze with probability
// exp(-J/T), independently of all else. A bond that starts satisfied and never fails keeps its two
// spins in one cluster throughout, so it can be contracted before the first sweep.
#pragma once

#include <vector>

#include "potts/sampler.hpp"

namespace rgbdseg::potts {

// Each use of random numbers has its own stream. Sweeps take one each, from kSweeps on.
enum Stream : uint64_t { kStart, kFirstFailure, kParallelBonds, kLastSpins = 63, kSweeps };

// It holds before sweep `first_failure`, fails in it, and fails with `failure_rate` in each later one.
struct Link {
  int32_t a, b;
  int32_t first_failure;
  float failure_rate;
};

struct ContractedLattice {
  Raster<int32_t> node_of_pixel;  // nodes are numbered in order of their first pixel
  Buffer<int32_t> start_spins;    // one a node
  Buffer<Link> links;             // a < b, no two alike
};

ContractedLattice contract(const Couplings& couplings, const Sampling& settings, ThreadPool& pool);

}  // namespace rgbdseg::potts
