#include "potts/sampler.hpp"

#include "grid/labels.hpp"
#include "grid/random.hpp"
#include "grid/union_find.hpp"
#include "potts/contraction.hpp"

namespace rgbdseg::potts {
namespace {

// Linked nodes that no link ties to the rest. Such parts evolve independently, one a task.
struct Part {
  std::vector<int32_t> nodes;  // their numbers in the lattice, ascending
  std::vector<Link> links;     // between positions in `nodes`
};

std::vector<Part> split_into_parts(const ContractedLattice& lattice) {
  constexpr int kLinksPerPart = 4096;  // small enough for a part to stay in cache through all sweeps
  const int nodes = static_cast<int>(lattice.start_spins.size());
  UnionFind sets(nodes);
  for (const Link& link : lattice.links) sets.unite(link.a, link.b);
  Buffer<int32_t> component(nodes);
  Buffer<int32_t> part_of_component(sets.number(component.data()), 0);
  for (const Link& link : lattice.links) ++part_of_component[component[link.a]];

  int count = 0, filled = kLinksPerPart;
  for (int32_t& entry : part_of_component) {
    const int links = entry;
    if (links > 0 && filled + links > kLinksPerPart) ++count, filled = 0;
    filled += links;
    entry = links > 0 ? count - 1 : -1;
  }
  std::vector<Part> parts(count);
  Buffer<int32_t> position(nodes);
  for (int node = 0; node < nodes; ++node) {
    const int part = part_of_component[component[node]];
    if (part < 0) continue;
    position[node] = static_cast<int32_t>(parts[part].nodes.size());
    parts[part].nodes.push_back(node);
  }
  for (const Link& link : lattice.links) {
    parts[part_of_component[component[link.a]]].links.push_back(
        {position[link.a], position[link.b], link.first_failure, link.failure_rate});
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Part& a, const Part& b) { return a.links.size() > b.links.size(); });
  return parts;
}

RandomStream spin_draws(const Sampling& settings, int sweep) { return {settings.seed, kSweeps + 2 * sweep}; }

class Chain {
 public:
  Chain(const Part& part, uint32_t first_link, const Buffer<int32_t>& start_spins, const Sampling& settings)
      : part_(part),
        first_link_(first_link),
        settings_(settings),
        size_(static_cast<int>(part.nodes.size())),
        clusters_(size_),
        spins_(size_),
        satisfied_(part.links.size()),
        shared_(part.links.size(), 0) {
    for (int i = 0; i < size_; ++i) spins_[i] = start_spins[part.nodes[i]];
    find_satisfied();
  }

  void sweep(int number) {
    const RandomStream failures(settings_.seed, kSweeps + 2 * number + 1),
        spins = spin_draws(settings_, number);
    const Link* links = part_.links.data();
    int32_t* listed = satisfied_.data();
    int frozen = 0;
    for (int k = 0, count = satisfied_count_; k < count; ++k) {
      const int i = listed[k];
      const bool holds = failures.uniform(first_link_ + i) > links[i].failure_rate;
      listed[frozen] = i;
      frozen += (number < links[i].first_failure) | ((number > links[i].first_failure) & holds);
    }
    clusters_.reset();
    for (int k = 0; k < frozen; ++k) clusters_.unite(links[listed[k]].a, links[listed[k]].b);
    const int32_t* root = clusters_.flatten();

    const int32_t* nodes = part_.nodes.data();
    int32_t* spin = spins_.data();
    const int size = size_, states = settings_.states;
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) spin[i] = spins.below(nodes[root[i]], states);

    // One cluster has one spin, so only the satisfied links can lie within a cluster.
    find_satisfied();
    for (int k = 0, count = satisfied_count_; k < count; ++k) {
      shared_[listed[k]] += root[links[listed[k]].a] == root[links[listed[k]].b];
    }
  }

  // For each node, writes its spin and the first node of its segment.
  void finish(int32_t* spins, int32_t* leaders) {
    if (settings_.majority) {
      clusters_.reset();
      for (size_t i = 0; i < shared_.size(); ++i) {
        if (2 * shared_[i] > settings_.sweeps) clusters_.unite(part_.links[i].a, part_.links[i].b);
      }
    }
    for (int i = 0; i < size_; ++i) {
      spins[part_.nodes[i]] = spins_[i];
      leaders[part_.nodes[i]] = part_.nodes[clusters_.find(i)];
    }
  }

 private:
  void find_satisfied() {
    const Link* links = part_.links.data();
    const int32_t* spin = spins_.data();
    int32_t* listed = satisfied_.data();
    int count = 0;
    for (int i = 0, size = static_cast<int>(part_.links.size()); i < size; ++i) {
      listed[count] = i;
      count += spin[links[i].a] == spin[links[i].b];
    }
    satisfied_count_ = count;
  }

  const Part& part_;
  const uint32_t first_link_;
  const Sampling& settings_;
  const int size_;
  UnionFind clusters_;
  Buffer<int32_t> spins_, satisfied_, shared_;
  int satisfied_count_ = 0;
};

}  // namespace

int sample(BondMap<const float> couplings, const Sampling& settings, Image<int32_t> segments,
           Image<int32_t> spins, ThreadPool& pool) {
  const ContractedLattice lattice = contract(couplings, settings, pool);
  const std::vector<Part> parts = split_into_parts(lattice);

  // A node without links is a cluster of its own in every sweep, so only its last spin matters.
  const int nodes = static_cast<int>(lattice.start_spins.size());
  Buffer<int32_t> node_spins(nodes), leaders(nodes);
  const RandomStream last_draws = spin_draws(settings, settings.sweeps - 1);
  for (int node = 0; node < nodes; ++node) {
    leaders[node] = node;
    node_spins[node] = last_draws.below(node, settings.states);
  }
  std::vector<uint32_t> first_links{0};
  for (const Part& part : parts)
    first_links.push_back(first_links.back() + static_cast<uint32_t>(part.links.size()));

  pool.for_ranges(static_cast<int>(parts.size()), 1, [&](int p, int) {
    Chain chain(parts[p], first_links[p], lattice.start_spins, settings);
    for (int sweep = 0; sweep < settings.sweeps; ++sweep) {
      pool.poll();
      chain.sweep(sweep);
    }
    chain.finish(node_spins.data(), leaders.data());
  });

  if (spins.data) relabel(lattice.node_of_pixel, node_spins.data(), spins, pool);
  Buffer<int32_t> segment_of_node(nodes);
  const int count = UnionFind(std::move(leaders)).number(segment_of_node.data());
  relabel(lattice.node_of_pixel, segment_of_node.data(), segments, pool);
  return count;
}

}  // namespace rgbdseg::potts
