#include "potts/contraction.hpp"

#include "grid/components.hpp"
#include "grid/labels.hpp"
#include "grid/math.hpp"
#include "grid/random.hpp"
#include "grid/sort.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg::potts {
namespace {

constexpr int kRowsPerTask = 16;

// A firm bond certainly never fails, and a live one may.
constexpr uint8_t kUncoupled = 0, kFirm = 1, kLive = 2;

// -log(1 - chance), to about 2e-7 of its value. Unlike the library's, it vectorises.
float hazard(float chance) {
  const int32_t bits = bit_cast<int32_t>(1 - chance), halvings = (0x3fb504f3 - bits) >> 23;
  const float rest = bit_cast<float>(bits + (halvings << 23));  // within a factor √2 of 1
  const float t = (halvings == 0 ? chance : 1 - rest) / (1 + rest), t2 = t * t;
  return halvings * 0.693147181f + 2 * t * (1 + t2 * (1.f / 3 + t2 * (0.2f + t2 * (1.f / 7))));
}

// The number of sweeps before the first failure: geometric, by inversion, and at most `limit`.
int sweeps_until_failure(float uniform, float failure_rate, int limit) {
  const float sweeps = lesser(hazard(uniform) / hazard(failure_rate), static_cast<float>(limit));
  return static_cast<int>(uniform <= failure_rate ? 0.f : sweeps);
}

// At most 6% over exp(x), for x <= 0: exact at powers of two and straight between them.
float exp_upper_bound(float x) {
  return bit_cast<float>(static_cast<int32_t>(greater(x, -80.f) * (1.44269504f * 0x1p23f)) + (127 << 23));
}

// The test needs no logarithm: the chance of a failure within n sweeps is at most n times the rate.
void classify_bonds(const Couplings& couplings, const Sampling& settings, BondMap<uint8_t> kinds,
                    ThreadPool& pool) {
  pool.for_ranges(kinds.height, kRowsPerTask, [&](int begin, int end) {
    const Couplings strengths = couplings;
    const RandomStream draws(settings.seed, kFirstFailure);
    const float sweeps = static_cast<float>(settings.sweeps), beta = 1 / settings.temperature;
    const float threshold_floor = settings.aligned_start ? 0.f : 2.f;  // unequal spins cannot be contracted
    uint8_t* kind = kinds.data;
    const int first = kinds.index(begin, 0), last = kinds.index(end, 0);
    RGBDSEG_SIMD
    for (int bond = first; bond < last; ++bond) {
      const float coupling = strengths[bond];
      const float threshold = threshold_floor + sweeps * exp_upper_bound(-coupling * beta);
      const int if_coupled = draws.uniform(bond) > threshold ? kFirm : kLive;
      kind[bond] = static_cast<uint8_t>(coupling > 0 ? if_coupled : kUncoupled);
    }
  });
}

// Numbers the components of the firm bonds.
int join_firm_bonds(BondMap<const uint8_t> kinds, Image<int32_t> nodes, ThreadPool& pool) {
  const auto firm = [=](int y, int direction) {
    return [row = kinds.row(y, direction)](int x) { return static_cast<uint8_t>(row[x] & kFirm); };
  };
  const auto joined_left = [&](int y) { return firm(y, kLeft); };
  // A bond is left out where other firm bonds of its square of four pixels join the same two.
  const auto join_up = [&](int y, const Sieve& sieve, const auto& join) {
    const auto left = firm(y, kLeft), left_above = firm(y - 1, kLeft);
    const auto up = firm(y, kUp), up_left = firm(y, kUpLeft), up_right = firm(y, kUpRight);
    const auto bypassed = [=](int x, int x_above, int right) {
      return (up(x) & left_above(right)) | (left(right) & up(x_above));
    };
    if (up(0)) join(0, 0);
    const int width = kinds.width;
    for (const int x : sieve(1, width, [=](int x) { return up(x) & ~(left(x) & up(x - 1) & left_above(x)); }))
      join(x, x);
    for (const int x : sieve(1, width, [=](int x) { return up_left(x) & ~bypassed(x, x - 1, x); }))
      join(x, x - 1);
    for (const int x : sieve(0, width - 1, [=](int x) { return up_right(x) & ~bypassed(x, x + 1, x + 1); }))
      join(x, x + 1);
  };
  return number_components(nodes, joined_left, join_up, pool);
}

// The live bonds between different nodes, in some rows.
struct Bonds {
  std::vector<int32_t> numbers, from, to;
};

Bonds find_live_bonds(BondMap<const uint8_t> kinds, Image<const int32_t> nodes, int begin, int end) {
  Bonds bonds;
  const Sieve sieve(kinds.width);
  for (int y = begin; y < end; ++y) {
    const int32_t* node = nodes.row(y);
    for (int d = 0; d < kDirections; ++d) {
      const int step = kinds.step(d);
      const auto links_two = [=, kind = kinds.row(y, d)](int x) {
        return (kind[x] == kLive) & (node[x] != node[x + step]);
      };
      for (const int x : sieve(kinds.first(d), kinds.last(y, d), links_two)) {
        bonds.numbers.push_back(kinds.index(y, d) + x);
        bonds.from.push_back(node[x]), bonds.to.push_back(node[x + step]);
      }
    }
  }
  return bonds;
}

Buffer<Link> collect_links(const Couplings& couplings, BondMap<const uint8_t> kinds,
                           Image<const int32_t> nodes, const Sampling& settings, ThreadPool& pool) {
  std::vector<std::vector<Link>> bands(ceil_div(kinds.height, kRowsPerTask));
  pool.for_ranges(kinds.height, kRowsPerTask, [&](int begin, int end) {
    const Bonds bonds = find_live_bonds(kinds, nodes, begin, end);
    const int count = static_cast<int>(bonds.numbers.size()), sweeps = settings.sweeps;
    const int32_t *numbers = bonds.numbers.data(), *from = bonds.from.data(), *to = bonds.to.data();
    Link* links = (bands[begin / kRowsPerTask] = std::vector<Link>(count)).data();
    const Couplings strengths = couplings;
    const RandomStream draws(settings.seed, kFirstFailure);
    const float beta = 1 / settings.temperature;
    RGBDSEG_SIMD
    for (int i = 0; i < count; ++i) {
      const int a = from[i], b = to[i];
      const float rate = fast_exp(-strengths[numbers[i]] * beta);
      links[i].a = a < b ? a : b, links[i].b = a < b ? b : a;
      // The same draw as in classify_bonds: a fresh one would bias the chain.
      links[i].first_failure = sweeps_until_failure(draws.uniform(numbers[i]), rate, sweeps);
      links[i].failure_rate = rate;
    }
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

ContractedLattice contract(const Couplings& couplings, const Sampling& settings, ThreadPool& pool) {
  const int width = couplings.distances.width, height = couplings.distances.height;
  const Raster<uint8_t> kind_values(kDirections * width, height);
  const BondMap<uint8_t> kinds{kind_values.data, width, height};
  classify_bonds(couplings, settings, kinds, pool);
  ContractedLattice lattice;
  Raster<int32_t>& nodes = lattice.node_of_pixel = Raster<int32_t>(width, height);
  lattice.start_spins = Buffer<int32_t>(join_firm_bonds(kinds, nodes, pool), 0);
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
