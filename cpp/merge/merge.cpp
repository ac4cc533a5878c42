#include "merge/merge.hpp"

#include "grid/islands.hpp"
#include "grid/labels.hpp"
#include "merge/faces.hpp"
#include "merge/paint.hpp"
#include "merge/pairs.hpp"
#include "merge/parts.hpp"
#include "merge/seeds.hpp"
#include "merge/support.hpp"
#include "merge/things.hpp"

namespace rgbdseg::merge {
namespace {

using Describe = decltype(describe_pairs);

void judge_borders(Graph& graph, Describe& describe, const Classifier& classifier, ThreadPool& pool) {
  Buffer<Border*> open(graph.borders.size());
  int count = 0;
  for (Border& border : graph.borders) {
    open[count] = &border;
    count += std::isnan(border.logit);
  }
  classifier.classify_all(
      count, pool,
      [&](int first, int size, Batch& batch, Subject* subjects) {
        describe(graph, &open[first], size, batch, subjects);
      },
      [&](int i, float logit, float) { open[i]->logit = logit; });
}

// Each region joins the likeliest of its larger neighbours, if `accepts(its area, border)`. Since no
// region chooses twice, a scrap between two objects cannot join them.
template <class Accepts>
bool merge_round(Graph& graph, ThreadPool& pool, const Accepts& accepts) {
  Buffer<float> best(graph.size(), -INFINITY);
  Buffer<int32_t> partners(graph.size());
  std::iota(partners.begin(), partners.end(), 0);
  for (const Border& border : graph.borders) {
    // Without branches, which would be coin tosses.
    const float a = graph.shapes[border.a].area, b = graph.shapes[border.b].area;
    const int own = border.a + (a > b) * (border.b - border.a);
    const int is_better = accepts(lesser(a, b), border) & (border.logit > best[own]);
    const float logits[] = {best[own], border.logit};
    best[own] = logits[is_better];
    partners[own] += is_better * (border.a + border.b - own - partners[own]);
  }
  UnionFind sets(graph.size());
  for (int r = 0; r < graph.size(); ++r) sets.unite(r, partners[r]);
  const int before = graph.size();
  graph.contract(sets, pool);
  return graph.size() < before;
}

auto above(float threshold) {
  return [=](float area, const Border& border) {
    return border.logit > (threshold > 0 ? threshold * lesser(area / kSmallArea, 1) : threshold);
  };
}

// A small piece that matches no object well joins its likeliest neighbour, and shares that one's verdict.
std::vector<Verdict> absorb_scraps(Graph& graph, const std::vector<Verdict>& verdicts, ThreadPool& pool) {
  std::vector<std::pair<int, float>> members;  // a macropixel and the area of each region
  for (const Region& region : graph.regions) members.emplace_back(region.sample(0), region.area());
  merge_round(graph, pool, [&](float area, const Border& border) {
    const int smaller = graph.regions[border.a].area() == area ? border.a : border.b;
    const Verdict verdict = verdicts[smaller];
    return area < kScrapArea && verdict.objectness > kObjectThreshold &&
           verdict.objectness * verdict.match <
               (graph.scene.hints ? kLeafScrapConfidence : kScrapConfidence) &&
           (border.sums[kLength] > 0 || border.logit > kScrapLogit);
  });
  std::vector<Verdict> kept(graph.size());
  std::vector<float> largest(graph.size(), 0);
  for (size_t r = 0; r < members.size(); ++r) {
    const auto [macropixel, area] = members[r];
    const int now = graph.region_of[macropixel];
    if (area > largest[now]) largest[now] = area, kept[now] = verdicts[r];
  }
  return kept;
}

Result paint(const Graph& graph, const std::vector<Verdict>& verdicts,
             const std::vector<Buffer<Border>>& bands, float granularity, int least_island,
             const Frame& frame, Image<const uint8_t> mask, const Classifier& classifier,
             Image<int32_t> labels, ThreadPool& pool) {
  std::vector<int32_t> segment_of(graph.region_of.begin(), graph.region_of.end()), parents(graph.size());
  std::iota(parents.begin(), parents.end(), 0);
  if (granularity < 1) {
    std::vector<uint8_t> objects;
    for (const Verdict& verdict : verdicts) objects.push_back(verdict.objectness > kObjectThreshold);
    parents = split_faces(graph.scene.macropixels, bands, objects, 0.5f + 1.5f * square(granularity),
                          segment_of.data());
  }
  const int count = static_cast<int>(parents.size());
  paint_labels(graph, segment_of.data(), frame, mask, classifier, labels, pool);
  const std::vector<uint8_t> used = remove_islands(labels, count + 1, least_island, pool);

  Result result{{0}, {0}, {}};
  std::vector<int32_t> renamed(count + 1, 0);
  for (int label = 1; label <= count; ++label) {
    if (!used[label]) continue;
    const auto [objectness, match] = verdicts[parents[label - 1]];
    renamed[label] = static_cast<int32_t>(result.objectness.size());
    result.objectness.push_back(objectness);
    result.confidence.push_back(objectness > kObjectThreshold ? objectness * match : 1 - objectness);
  }
  if (result.objectness.size() < used.size()) relabel(labels, renamed.data(), labels, pool);
  return result;
}

void note_grid(const Scene& scene, Trace& trace) {
  const Surface& surface = scene.surface;
  trace.stride = surface.stride, trace.width = surface.width, trace.height = surface.height;
  for (int y = 0; y < surface.height; ++y) {
    const int32_t* row = scene.macropixels.index.row(y);
    trace.macropixel_of.insert(trace.macropixel_of.end(), row, row + surface.width);
  }
}

}  // namespace

Result segment(const Frame& frame, Image<const uint8_t> mask, const Model& model, const Settings& settings,
               Image<int32_t> labels, ThreadPool& pool, Trace* trace) {
  const auto classifier = [&](Stage stage, const Buffer<int32_t>& region_of) {
    if (trace) trace->rounds.push_back({stage, {region_of.begin(), region_of.end()}, {}, {}, {}});
    return Classifier{model.networks[stage], trace ? &trace->rounds.back() : nullptr};
  };
  const Surface surface = make_surface(frame, mask, settings.working_pixels, pool);
  const Macropixels macropixels = make_macropixels(surface, model.cell, pool);
  Scene scene(surface, macropixels);
  if (model.guided != settings.answers.has_value())
    throw std::invalid_argument("a guided model needs the leaf network's answers, and no other takes them");
  std::optional<Hints> hints;
  if (model.guided) scene.hints = &hints.emplace(*settings.answers, surface, macropixels, pool);
  if (trace) note_grid(scene, *trace);
  const std::vector<Buffer<Border>> bands = measure_borders(surface, macropixels, pool);
  Graph graph(scene, find_seeds(scene, bands, classifier(kSeed, {}), pool), bands, pool);

  const auto grow = [&](float threshold) {
    judge_borders(graph, describe_pairs, classifier(kGrow, graph.region_of), pool);
    merge_round(graph, pool, above(threshold));
  };
  for (const float threshold : model.schedule.early) grow(threshold);
  const auto best_support = [&] {
    if (model.guided) return Support{};
    return find_support(graph, settings.known, model.second_look, classifier(kSupport, graph.region_of),
                        pool);
  };
  scene.support = best_support();
  graph.remeasure(pool);
  for (const float threshold : model.schedule.growing) grow(threshold);

  judge_things(graph, classifier(kThing, graph.region_of), pool);
  link_nearby_parts(graph);
  graph.forget_logits();
  const auto judge_parts = [&] {
    judge_borders(graph, describe_parts, classifier(kJoin, graph.region_of), pool);
  };
  const float eagerness = kCoarseningLogit * greater(settings.granularity - 1, 0);
  for (const float threshold : model.schedule.joining) {
    judge_parts();
    merge_round(graph, pool, [&](float area, const Border& border) {
      const bool objects = lesser(graph.regions[border.a].objectness(),
                                  graph.regions[border.b].objectness()) > kObjectThreshold;
      return above(threshold - objects * eagerness)(area, border);
    });
  }
  do {
    judge_parts();
  } while (merge_round(graph, pool, [](float area, const Border& border) {
    return area < kLeastArea && border.sums[kLength] > 0;
  }));

  std::vector<Verdict> verdicts = judge_things(graph, classifier(kVerdict, graph.region_of), pool);
  if (model.second_look) {
    // The support is whole by now, and it is known what stands on it.
    const Support first = std::exchange(scene.support, best_support());
    if (!scene.support.found && first.logit > kSureSupportLogit) scene.support = first;
    if (!is_same(first, scene.support)) graph.remeasure(pool), judge_parts();
    verdicts = judge_things(graph, classifier(kVerdict, graph.region_of), pool);
  }
  // Training needs to see the scraps, to learn what they are.
  if (!trace) verdicts = absorb_scraps(graph, verdicts, pool);
  const int least_island = model.second_look * std::max(kLeastIsland, 3 * surface.stride * surface.stride);
  Result result = paint(graph, verdicts, bands, settings.granularity, least_island, frame, mask,
                        classifier(kPixel, graph.region_of), labels, pool);
  if (const Support& s = scene.support; s.found)
    result.support = {s.up.x, s.up.y, s.up.z, s.height({}) * surface.median_depth};
  return result;
}

}  // namespace rgbdseg::merge
