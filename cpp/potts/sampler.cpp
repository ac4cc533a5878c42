#include "potts/sampler.hpp"

#include "grid/labels.hpp"
#include "grid/random.hpp"
#include "grid/sieve.hpp"
#include "grid/union_find.hpp"
#include "potts/parts.hpp"

namespace rgbdseg::potts {
namespace {

// What became of a link.
struct Fate {
  bool ends_in_one_cluster, mostly_in_one_cluster;
};

// The links of a part, with each of their properties in an array of its own.
class Links {
 public:
  Links(const ContractedLattice& lattice, const Part& part, const Sampling& settings)
      : size(static_cast<int>(part.links.size())),
        satisfied(size),
        in_one_cluster(size),
        sweeps_in_one_cluster(size, 0),
        numbers_(part.links.data()),
        settings_(settings),
        first_failures_(size),
        failure_rates_(size) {
    for (int i = 0; i < size; ++i) {
      const Link& link = lattice.links[numbers_[i]];
      satisfied[i] = lattice.start_spins[link.a] == lattice.start_spins[link.b];
      first_failures_[i] = link.first_failure, failure_rates_[i] = link.failure_rate;
    }
  }

  // A link freezes if its draw exceeds its chance of failure. Each of these gives a function of the link.
  auto draws(int sweep) const {
    return [stream = RandomStream(settings_.seed, kSweeps + sweep), numbers = numbers_](int i) {
      return stream.uniform(numbers[i]);
    };
  }
  auto chances_of_failure(int sweep) const {
    return [sweep, is_satisfied = satisfied.data(), first_failures = first_failures_.data(),
            rates = failure_rates_.data()](int i) {
      const int first_failure = first_failures[i];
      const float rate = rates[i], otherwise = sweep < first_failure ? 0.f : rate;
      return (sweep == first_failure) | (is_satisfied[i] == 0) ? 1.f : otherwise;
    };
  }

  const int size;
  const Buffer<int32_t> satisfied, in_one_cluster, sweeps_in_one_cluster;

 private:
  const int32_t* numbers_;
  const Sampling& settings_;
  const Buffer<int32_t> first_failures_;
  const Buffer<float> failure_rates_;
};

// The ends of a dangling link are in one cluster only if it freezes. Otherwise they get independent spins,
// which agree once in `states` times. The same draw decides that, since it is uniform below the chance.
void run_dangling(const Links& links, const Sampling& settings, ThreadPool& pool) {
  const float agreement = 1.f / settings.states;
  int32_t *satisfied = links.satisfied.data(), *together = links.in_one_cluster.data(),
          *count = links.sweeps_in_one_cluster.data();
  for (int sweep = 0, size = links.size; sweep < settings.sweeps; ++sweep) {
    if (sweep % 128 == 0) pool.poll();
    const auto draw_of = links.draws(sweep);
    const auto chance_of = links.chances_of_failure(sweep);
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) {
      const float draw = draw_of(i), chance = chance_of(i);
      const int frozen = draw > chance;
      together[i] = frozen, count[i] += frozen;
      satisfied[i] = frozen | (draw <= chance * agreement);
    }
  }
}

// Swendsen-Wang sweeps. `position` is scratch memory for the part's nodes, and starts negative.
void run_tied(const ContractedLattice& lattice, const Part& part, const Links& links, int32_t* position,
              const Sampling& settings, ThreadPool& pool) {
  const int size = links.size;
  std::vector<int32_t> nodes, from, to;
  const auto position_of = [&](int node) {
    if (position[node] < 0) position[node] = static_cast<int32_t>(nodes.size()), nodes.push_back(node);
    return position[node];
  };
  for (const int link : part.links) {
    from.push_back(position_of(lattice.links[link].a));
    to.push_back(position_of(lattice.links[link].b));
  }

  UnionFind clusters(static_cast<int>(nodes.size()));
  const Sieve sieve(size);
  const int32_t *a = from.data(), *b = to.data();
  int32_t *satisfied = links.satisfied.data(), *together = links.in_one_cluster.data(),
          *count = links.sweeps_in_one_cluster.data();
  // Each part draws its spins from a stream of its own.
  const uint64_t seed = settings.seed, stream = (part.links[0] + uint64_t{1}) << 32;
  const uint32_t states = settings.states;
  for (int sweep = 0; sweep < settings.sweeps; ++sweep) {
    pool.poll();
    clusters.reset();
    const auto freezes = [draw_of = links.draws(sweep), chance_of = links.chances_of_failure(sweep)](int i) {
      return draw_of(i) > chance_of(i);
    };
    for (const int i : sieve(0, size, freezes)) clusters.unite_shallow(a[i], b[i]);
    const int32_t* root = clusters.flatten();
    const RandomStream spins(seed, stream + sweep);
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) {
      const int first = root[a[i]], second = root[b[i]];
      together[i] = first == second, count[i] += first == second;
      satisfied[i] = spins.below(first, states) == spins.below(second, states);
    }
  }
}

// Numbers the sets of nodes that the chosen links join, and returns their count.
int number_joined(const ContractedLattice& lattice, const Buffer<Fate>& fates, bool Fate::* chosen,
                  int32_t* set_of_node) {
  UnionFind sets(static_cast<int>(lattice.start_spins.size()));
  const int links = static_cast<int>(fates.size());
  const Sieve sieve(links);
  for (const int i : sieve(0, links, [&](int i) { return fates[i].*chosen; }))
    sets.unite_shallow(lattice.links[i].a, lattice.links[i].b);
  return sets.number(set_of_node);
}

}  // namespace

int sample(const Couplings& couplings, const Sampling& settings, Image<int32_t> segments,
           Image<int32_t> spins, ThreadPool& pool) {
  const ContractedLattice lattice = contract(couplings, settings, pool);
  const std::vector<Part> parts = split_into_parts(lattice);
  const Buffer<Fate> fates(lattice.links.size());
  const Buffer<int32_t> of_node(lattice.start_spins.size(), -1);
  pool.for_ranges(static_cast<int>(parts.size()), 1, [&](int p, int) {
    const Part& part = parts[p];
    const Links links(lattice, part, settings);
    if (part.dangling) {
      run_dangling(links, settings, pool);
    } else {
      run_tied(lattice, part, links, of_node.data(), settings, pool);
    }
    for (int i = 0; i < links.size; ++i)
      fates[part.links[i]] = {links.in_one_cluster[i] != 0,
                              2 * links.sweeps_in_one_cluster[i] > settings.sweeps};
  });

  if (spins.data) {
    const RandomStream draws(settings.seed, kLastSpins);
    number_joined(lattice, fates, &Fate::ends_in_one_cluster, of_node.data());
    for (int32_t& cluster : of_node) cluster = draws.below(cluster, settings.states);
    relabel(lattice.node_of_pixel, of_node.data(), spins, pool);
  }
  const auto rule = settings.majority ? &Fate::mostly_in_one_cluster : &Fate::ends_in_one_cluster;
  const int count = number_joined(lattice, fates, rule, of_node.data());
  relabel(lattice.node_of_pixel, of_node.data(), segments, pool);
  return count;
}

}  // namespace rgbdseg::potts
