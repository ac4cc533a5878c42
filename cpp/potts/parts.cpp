#include "potts/parts.hpp"

#include "grid/union_find.hpp"

namespace rgbdseg::potts {
namespace {

constexpr int kLinksPerPart = 512;  // small components share a task

// Plucks the links of nodes that have only one, until there is no such node.
Buffer<uint8_t> find_dangling(const Buffer<Link>& links, int nodes) {
  struct Ends {
    int32_t count, sum;  // the exclusive or of the links' numbers, which names the last one left
  };
  const Buffer<Ends> at(nodes, {0, 0});
  const auto change = [&](int link, int by) {
    for (const int node : {links[link].a, links[link].b}) at[node].count += by, at[node].sum ^= link;
  };
  for (int link = 0; link < static_cast<int>(links.size()); ++link) change(link, 1);
  const Buffer<int32_t> leaves(nodes + size_t{1});
  int listed = 0;
  const auto list_if_leaf = [&](int node) { leaves[listed] = node, listed += at[node].count == 1; };
  for (int node = 0; node < nodes; ++node) list_if_leaf(node);

  Buffer<uint8_t> dangling(links.size(), 0);
  for (int k = 0; k < listed; ++k) {
    if (at[leaves[k]].count == 0) continue;
    const int link = at[leaves[k]].sum;
    dangling[link] = 1;
    change(link, -1);
    list_if_leaf(links[link].a ^ links[link].b ^ leaves[k]);
  }
  return dangling;
}

}  // namespace

std::vector<Part> split_into_parts(const ContractedLattice& lattice) {
  const Buffer<Link>& links = lattice.links;
  const int nodes = static_cast<int>(lattice.start_spins.size());
  const Buffer<uint8_t> dangling = find_dangling(links, nodes);
  std::vector<int32_t> of_kind[2];
  for (int link = 0; link < static_cast<int>(links.size()); ++link) of_kind[dangling[link]].push_back(link);
  const auto& [tied, loose] = of_kind;

  UnionFind sets(nodes);
  for (const int link : tied) sets.unite(links[link].a, links[link].b);
  const Buffer<int32_t> size_of_root(nodes, 0), part_of_root(nodes, -1);
  for (const int link : tied) ++size_of_root[sets.find(links[link].a)];
  std::vector<Part> parts;
  int filled = kLinksPerPart;
  for (const int link : tied) {
    const int root = sets.find(links[link].a);
    if (part_of_root[root] < 0) {
      if (filled + size_of_root[root] > kLinksPerPart) parts.push_back({{}, false}), filled = 0;
      filled += size_of_root[root];
      part_of_root[root] = static_cast<int32_t>(parts.size()) - 1;
    }
    parts[part_of_root[root]].links.push_back(link);
  }
  std::sort(parts.begin(), parts.end(),
            [](const Part& a, const Part& b) { return a.links.size() > b.links.size(); });
  for (size_t first = 0; first < loose.size(); first += kLinksPerPart) {
    const size_t last = std::min(first + kLinksPerPart, loose.size());
    parts.push_back({{loose.begin() + first, loose.begin() + last}, true});
  }
  return parts;
}

}  // namespace rgbdseg::potts
