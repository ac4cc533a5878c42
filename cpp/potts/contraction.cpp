#include "potts/contraction.hpp"

#include "grid/labels.hpp"
#include "grid/math.hpp"
#include "grid/random.hpp"
#include "grid/sort.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg::potts {
namespace {

constexpr uint8_t kLive = 1 << kDirections;

// The number of sweeps before the first failure: geometric, by inversion, and at most `limit`.
int sweeps_until_failure(float uniform, float failure_rate, int limit) {
  if (uniform <= failure_rate) return 0;
  const float sweeps = std::log1p(-uniform) / std::log1p(-failure_rate);
  return static_cast<int>(lesser(sweeps, static_cast<float>(limit)));
}

// For each pixel, bit d says that bond d certainly never fails, and bit d + 4 that it may. The test
// needs no logarithm: the chance of a failure within n sweeps is at most n times the rate.
Raster<uint8_t> classify_bonds(BondMap<const float> couplings, const Sampling& settings, ThreadPool& pool) {
  Raster<uint8_t> kinds(couplings.width, couplings.height);
  const RandomStream draws(settings.seed, kFirstFailure);
  const float sweeps = static_cast<float>(settings.sweeps), beta = 1 / settings.temperature;
  const float threshold_floor = settings.aligned_start ? 0.f : 2.f;  // unequal spins cannot be contracted
  pool.for_ranges(kinds.height, kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      uint8_t* row = kinds.row(y);
      std::fill_n(row, kinds.width, 0);
      for (int d = 0; d < kDirections; ++d) {
        const float* coupling = couplings.row(y, d);
        const int base = couplings.index(y, d), last = couplings.last(y, d);
        const int firm = 1 << d, live = kLive << d;
        RGBDSEG_SIMD
        for (int x = couplings.first(d); x < last; ++x) {
          const float threshold = threshold_floor + sweeps * fast_exp(-coupling[x] * beta);
          const int kind = draws.uniform(base + x) > threshold ? firm : live;
          row[x] |= coupling[x] > 0 ? kind : 0;
        }
      }
    }
  });
  return kinds;
}

// Numbers the components of the firm bonds. Bands are joined in parallel, then along their seams.
int join_firm_bonds(BondMap<const float> lattice, Image<const uint8_t> kinds, Image<int32_t> nodes,
                    ThreadPool& pool) {
  UnionFind sets(kinds.size());
  const auto join_row = [&](int y, int directions) {
    const int width = kinds.width;
    for (int i = y * width; i < (y + 1) * width; ++i) {
      const int firm = kinds[i] & directions;
      if (!firm) continue;
      int root = sets.find(i);
      RGBDSEG_UNROLL
      for (int d = 0; d < kDirections; ++d) {
        root = sets.unite_roots(root, sets.find(firm >> d & 1 ? i + lattice.step(d) : root));
      }
    }
  };
  pool.for_ranges(kinds.height, kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) join_row(y, y == begin ? 0b0001 : 0b1111);
  });
  for (int y = kRowsPerTask; y < kinds.height; y += kRowsPerTask) join_row(y, 0b1110);
  return sets.number(nodes.data);
}

Buffer<Link> collect_links(BondMap<const float> couplings, Image<const uint8_t> kinds,
                           Image<const int32_t> nodes, const Sampling& settings, ThreadPool& pool) {
  const RandomStream draws(settings.seed, kFirstFailure);
  const float beta = 1 / settings.temperature;
  std::vector<std::vector<Link>> bands(ceil_div(kinds.height, kRowsPerTask));
  pool.for_ranges(kinds.height, kRowsPerTask, [&](int begin, int end) {
    std::vector<Link> links;
    Buffer<int32_t> columns(kinds.width);
    for (int y = begin; y < end; ++y) {
      const int32_t* node = nodes.row(y);
      const uint8_t* kind = kinds.row(y);
      for (int d = 0; d < kDirections; ++d) {
        const int step = couplings.step(d), last = couplings.last(y, d);
        int count = 0;
        for (int x = couplings.first(d); x < last; ++x) {
          columns[count] = x;
          count += (kind[x] >> (kDirections + d)) & (node[x] != node[x + step]);
        }
        for (int k = 0; k < count; ++k) {
          const int x = columns[k], bond = couplings.index(y, d) + x;
          const float rate = fast_exp(-couplings.data[bond] * beta);
          // The same draw as in classify_bonds: a fresh one would bias the chain.
          const int first_failure = sweeps_until_failure(draws.uniform(bond), rate, settings.sweeps);
          links.push_back(
              {std::min(node[x], node[x + step]), std::max(node[x], node[x + step]), first_failure, rate});
        }
      }
    }
    bands[begin / kRowsPerTask] = std::move(links);
  });
  return concatenate<Link>(bands);
}

// Two links between the same nodes act as one that fails when both do, and that one has the same form.
void merge_parallel_links(ContractedLattice& lattice, const Sampling& settings, int round) {
  const RandomStream draws(settings.seed, kParallelBonds + round);
  uint32_t drawn = 0;
  const int nodes = static_cast<int>(lattice.start_spins.size());
  merge_parallel_edges(lattice.links, nodes, [&](Link& kept, Link other) {
    if (other.first_failure > kept.first_failure) std::swap(kept, other);
    kept.failure_rate *= other.failure_rate;
    const int left = settings.sweeps - kept.first_failure;
    if (left <= 0 || other.first_failure == kept.first_failure) return;
    if (draws.uniform(drawn++) <= other.failure_rate) return;
    kept.first_failure += 1 + sweeps_until_failure(draws.uniform(drawn++), kept.failure_rate, left - 1);
  });
}

// Contracts the links that never fail, and returns each old node's new number.
Buffer<int32_t> contract_firm_links(ContractedLattice& lattice, int sweeps) {
  Buffer<int32_t>& spins = lattice.start_spins;
  UnionFind sets(static_cast<int>(spins.size()));
  for (const Link& link : lattice.links) {
    if (link.first_failure >= sweeps && spins[link.a] == spins[link.b]) sets.unite(link.a, link.b);
  }
  Buffer<int32_t> renamed(spins.size());
  const int nodes = sets.number(renamed.data());
  for (size_t node = 0; node < spins.size(); ++node) spins[renamed[node]] = spins[node];
  spins.shrink(nodes);
  size_t kept = 0;
  for (const Link link : lattice.links) {
    const int a = renamed[link.a], b = renamed[link.b];
    lattice.links[kept] = {std::min(a, b), std::max(a, b), link.first_failure, link.failure_rate};
    kept += a != b;
  }
  lattice.links.shrink(kept);
  return renamed;
}

}  // namespace

ContractedLattice contract(BondMap<const float> couplings, const Sampling& settings, ThreadPool& pool) {
  ContractedLattice lattice;
  Raster<int32_t>& nodes = lattice.node_of_pixel = Raster<int32_t>(couplings.width, couplings.height);
  const Raster<uint8_t> kinds = classify_bonds(couplings, settings, pool);
  lattice.start_spins = Buffer<int32_t>(join_firm_bonds(couplings, kinds, nodes, pool), 0);
  if (!settings.aligned_start) {
    const RandomStream draws(settings.seed, kStart);
    for (int i = 0; i < nodes.size(); ++i) lattice.start_spins[i] = draws.below(i, settings.states);
  }
  lattice.links = collect_links(couplings, kinds, nodes, settings, pool);

  merge_parallel_links(lattice, settings, 0);
  pool.poll();
  const Buffer<int32_t> renamed = contract_firm_links(lattice, settings.sweeps);
  merge_parallel_links(lattice, settings, 1);
  relabel(nodes, renamed.data(), nodes, pool);
  return lattice;
}

}  // namespace rgbdseg::potts
