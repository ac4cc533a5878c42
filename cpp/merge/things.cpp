#include "merge/things.hpp"

namespace rgbdseg::merge {
namespace {

float probability(float logit) { return 1 / (1 + fast_exp(-logit)); }

// Sums over a region's borders.
struct Neighbours {
  float objectness = 0, joined = 0, joined_objectness = 0, on_support = 0, standing = 0, larger = 0;
  float likeliest = -8, likeliest_objectness = 0, doubt = 0;
  Float3 tint;
};

// Regions that touch in space, other than through the support. A wall's or a chair's reaches far.
struct Cluster {
  float area = 0, rim = 0, standing = 0, objectness = 0;
  Reach reach = Reach::none();
};

float touching_length(const Border& border) {
  return greater(border.sums[kSolidLength] - 1.3f * border.sums[kJump], 0);
}

std::vector<Neighbours> sum_neighbours(const Graph& graph) {
  std::vector<Neighbours> all(graph.size());
  for (const Border& border : graph.borders) {
    const float length = border.sums[kLength], touching = touching_length(border);
    const float logit = std::isnan(border.logit) ? -8 : border.logit, joining = probability(logit);
    for (const auto& [own, other] : {std::pair(border.a, border.b), std::pair(border.b, border.a)}) {
      Neighbours& n = all[own];
      const Region& region = graph.regions[other];
      const Shape& shape = graph.shapes[other];
      n.objectness += length * region.objectness();
      n.joined += touching, n.joined_objectness += touching * region.objectness();
      n.on_support += length * shape.on_support, n.standing += touching * shape.on_support;
      n.larger += length * (region.area() > 2 * graph.regions[own].area());
      n.tint += chromaticity(shape.color) * length;
      n.doubt += joining * lesser(region.area() / graph.regions[own].area(), 2);
      if (logit > n.likeliest) n.likeliest = logit, n.likeliest_objectness = region.objectness();
    }
  }
  return all;
}

std::vector<Cluster> find_clusters(const Graph& graph, const std::vector<Neighbours>& neighbours,
                                   int32_t* cluster_of) {
  UnionFind sets(graph.size());
  for (const Border& border : graph.borders) {
    const bool apart = graph.shapes[border.a].on_support != graph.shapes[border.b].on_support;
    if (!apart && touching_length(border) > 2 + 0.25f * border.sums[kLength]) sets.unite(border.a, border.b);
  }
  std::vector<Cluster> clusters(sets.number(cluster_of));
  for (int r = 0; r < graph.size(); ++r) {
    Cluster& cluster = clusters[cluster_of[r]];
    const Region& region = graph.regions[r];
    cluster.area += region.area(), cluster.rim += region.sums[Region::kRim];
    cluster.standing += neighbours[r].standing, cluster.objectness += region.sums[Region::kObjectness];
    cluster.reach.add(region.reach);
  }
  return clusters;
}

void describe_reach(const Reach& reach, const Support& support, Row& row) {
  float most = -1e9f, width = 0;
  for (int d = 0; d < kDirections; ++d) {
    most = greater(most, reach[d] - support.reach[d]);
    width = greater(width, reach[d] + reach[(d + 4) % kDirections]);
  }
  row(15 * most, 4 * width, 10 * reach[Reach::kTop], -40 * reach[Reach::kBottom]);
}

}  // namespace

std::vector<Verdict> judge_things(Graph& graph, const Judge& judge, Team& team) {
  const Surface& surface = graph.scene.surface;
  const Support& support = graph.scene.support;
  const std::vector<Neighbours> neighbours = sum_neighbours(graph);
  Buffer<int32_t> cluster_of(graph.size());
  const std::vector<Cluster> clusters = find_clusters(graph, neighbours, cluster_of.data());
  float frame_area = 0;
  Float3 frame_color;
  for (int r = 0; r < graph.size(); ++r)
    frame_area += graph.regions[r].area(), frame_color += graph.shapes[r].color * graph.regions[r].area();
  const Float3 frame_tint = chromaticity(frame_color * (1 / greater(frame_area, 1)));

  const auto describe = [&](int r, Row& row) {
    const Region& region = graph.regions[r];
    const Shape& shape = graph.shapes[r];
    row.all(frame_traits(graph.scene));
    row.all(shape.traits);
    row(3 * region.objectness(), 8 * std::sqrt(region.area() / frame_area), shape.on_support);
    row(4 * std::abs(shape.ellipse.x / surface.width - 0.5f), 4 * (shape.ellipse.y / surface.height - 0.5f));
    row(shape.solid * support.found * 3 * length(shape.centre - support.centre),
        shape.solid * 0.4f * support.height(shape.centre) / shape.tolerance);
    describe_reach(region.reach, support, row);

    const Neighbours& n = neighbours[r];
    const float per_length = 1 / greater(region.sums[Region::kPerimeter], 1);
    row(2 * n.objectness * per_length, 2 * n.joined * per_length, 2 * n.joined_objectness / (n.joined + 2),
        3 * n.on_support * per_length, 6 * n.standing * per_length, 2 * n.larger * per_length,
        0.5f * n.likeliest, 2 * n.likeliest_objectness, 3 * n.doubt);
    for (const Float3 other : {n.tint * per_length, frame_tint}) {
      const Float3 gap = (chromaticity(shape.color) - other) * 6;
      row(2 * gap.x, gap.y, gap.z);
    }
    const Cluster& cluster = clusters[cluster_of[r]];
    const float side = std::sqrt(cluster.area);
    row(8 * std::sqrt(cluster.area / frame_area), 2 * cluster.rim / side, 2 * cluster.standing / side,
        2 * cluster.objectness / cluster.area);
    describe_reach(cluster.reach, support, row);
    return Subject{r};
  };
  std::vector<Verdict> verdicts(graph.size());
  judge.ask_all(graph.size(), team, describe, [&](int r, float object, float match) {
    verdicts[r] = {probability(object), probability(match)};
  });
  for (int r = 0; r < graph.size(); ++r)
    graph.regions[r].sums[Region::kObjectness] = verdicts[r].objectness * graph.regions[r].area();
  return verdicts;
}

}  // namespace rgbdseg::merge
