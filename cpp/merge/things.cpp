#include "merge/things.hpp"

#include "merge/layout.hpp"

namespace rgbdseg::merge {
namespace {

// Sums over a region's borders.
struct Neighbours {
  float objectness = 0, joined = 0, joined_objectness = 0, on_support = 0, standing = 0, larger = 0;
  float likeliest = -kLogitLimit, likeliest_objectness = 0, doubt = 0;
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
    const float logit = std::isnan(border.logit) ? -kLogitLimit : border.logit, joining = probability(logit);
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

template <class AnyRow>
void describe_reach(const Reach& reach, const Support& support, AnyRow& row) {
  float most = -1e9f, width = 0;
  for (int d = 0; d < kDirections; ++d) {
    most = greater(most, reach[d] - support.reach[d]);
    width = greater(width, reach[d] + reach[(d + 4) % kDirections]);
  }
  row("overhang", 15, most, "how far its footprint reaches beyond the support's");
  row("width", 4, width, "the greatest width of its footprint");
  row("top", 10, reach[Reach::kTop], "the height of its highest point");
  row("bottom", 40, -reach[Reach::kBottom], "the height of its lowest point");
}

template <class AnyRow>
void describe_tint_gap(Float3 gap, AnyRow& row) {
  row("lighter", 12, gap.x, "how much lighter the region is");
  row("redder", 6, gap.y, "how much redder the region is");
  row("yellower", 6, gap.z, "how much yellower the region is");
}

// What surrounds each region.
class Context {
 public:
  explicit Context(const Graph& graph)
      : graph_(graph),
        layout_(graph),
        neighbours_(sum_neighbours(graph)),
        cluster_of_(graph.size()),
        clusters_(find_clusters(graph, neighbours_, cluster_of_.data())) {
    Float3 color;
    for (int r = 0; r < graph.size(); ++r)
      frame_area_ += graph.regions[r].area(), color += graph.shapes[r].color * graph.regions[r].area();
    frame_tint_ = chromaticity(color * (1 / greater(frame_area_, 1)));
  }

  template <class AnyRow>
  Subject describe(int r, AnyRow& row) const {
    const Scene& scene = graph_.scene;
    const Support& support = scene.support;
    const Region& region = graph_.regions[r];
    const Shape& shape = graph_.shapes[r];
    describe_frame(scene, row);
    row.group("region", "The region");
    describe_region(region, shape, scene, row);

    row.group("place", "The region in the scene");
    row("objectness", 3, region.objectness(), "its objectness so far");
    row("view_share", 8, std::sqrt(region.area() / frame_area_), "the root of its share of the view");
    row("on_support", 1, shape.on_support, "whether it lies in the support's plane");
    describe_place_in_view(shape, scene.surface, row);
    row("distance", 3, shape.solid * support.found * length(shape.centre - support.centre),
        "its distance from the support's centre");
    row("clearance", 0.4f, shape.solid * support.height(shape.centre) / shape.tolerance,
        "the height of its centre, in tolerances");
    describe_reach(region.reach, support, row);

    const Neighbours& n = neighbours_[r];
    const float per_length = 1 / greater(region.sums[Region::kPerimeter], 1);
    row.group("neighbours", "Its neighbours, by length of border");
    row("objectness", 2, n.objectness * per_length, "their mean objectness");
    row("touching", 2, n.joined * per_length, "the share that touch it in space");
    row("touching_objectness", 2, n.joined_objectness / (n.joined + 2), "the mean objectness of those");
    row("support", 3, n.on_support * per_length, "the share that are the support");
    row("standing", 6, n.standing * per_length, "the share that are the support and touch it");
    row("larger", 2, n.larger * per_length, "the share that are over twice its size");
    row("best_logit", 0.5f, n.likeliest, "the greatest logit of a merge");
    row("best_objectness", 2, n.likeliest_objectness, "the objectness of that neighbour");
    row("doubt", 3, n.doubt, "the area that merges are expected to add, over its own");
    describe_tint_gap(chromaticity(shape.color) - n.tint * per_length, row);
    row.group("view", "Against the mean colour of the view");
    describe_tint_gap(chromaticity(shape.color) - frame_tint_, row);

    const Cluster& cluster = clusters_[cluster_of_[r]];
    const float side = std::sqrt(cluster.area);
    row.group("cluster", "All that the region is attached to");
    row("view_share", 8, std::sqrt(cluster.area / frame_area_), "the root of its share of the view");
    row("rim", 2, cluster.rim / side, "its length on the rim of the image, over the root of its area");
    row("standing", 2, cluster.standing / side, "its contact with the support, over the root of its area");
    row("objectness", 2, cluster.objectness / cluster.area, "its mean objectness");
    describe_reach(cluster.reach, support, row);
    layout_.describe(r, row);
    if (scene.hints)
      row.group("hint", "The leaf network on the region"), scene.hints->describe(region.hint, row);
    return {r};
  }

 private:
  const Graph& graph_;
  Layout layout_;
  std::vector<Neighbours> neighbours_;
  Buffer<int32_t> cluster_of_;
  std::vector<Cluster> clusters_;
  float frame_area_ = 0;
  Float3 frame_tint_;
};

}  // namespace

void list_thing_features(const Graph& graph, FeatureList& list) { Context(graph).describe(0, list); }

std::vector<Verdict> judge_things(Graph& graph, const Classifier& classifier, ThreadPool& pool) {
  const Context context(graph);
  const auto describe = [&](int r, Row& row) { return context.describe(r, row); };
  std::vector<Verdict> verdicts(graph.size());
  classifier.classify_all(graph.size(), pool, one_by_one(describe), [&](int r, float object, float match) {
    verdicts[r] = {probability(object), probability(match)};
  });
  for (int r = 0; r < graph.size(); ++r)
    graph.regions[r].sums[Region::kObjectness] = verdicts[r].objectness * graph.regions[r].area();
  return verdicts;
}

}  // namespace rgbdseg::merge
