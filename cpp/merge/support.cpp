#include "merge/support.hpp"

#include <algorithm>

namespace rgbdseg::merge {
namespace {

constexpr size_t kMostCandidates = 8;
constexpr int kPoints = 600;
constexpr float kLeastLogit = -4;

struct Point {
  Float3 position, normal;
  float weight;      // its share of the area with depth
  float centrality;  // its share, favouring the middle of the view
  float tolerance;
  bool of_small_region;
};

std::vector<Point> sample_points(const Graph& graph) {
  const Surface& surface = graph.scene.surface;
  const Macropixels& macropixels = graph.scene.macropixels;
  std::vector<Point> points;
  float total = 0, total_centrality = 0;
  int step = std::max(1, macropixels.size() / kPoints);
  while (std::gcd(step, macropixels.columns) > 1) --step;
  for (int i = 0; i < macropixels.size(); i += step) {
    const Macropixel& m = macropixels.items[i];
    if (m.solid == 0) continue;
    const float centrality =
        m.solid * fast_exp(-10 * (square(m.x / surface.width - 0.5f) + square(m.y / surface.height - 0.5f)));
    const bool small = graph.regions[graph.region_of[i]].area() < 0.04f * surface.width * surface.height;
    const float tolerance = (2 * surface.waviness * m.point.z + 0.004f) * m.point.z;
    points.push_back({m.point, m.normal, m.solid, centrality, tolerance, small});
    total += m.solid, total_centrality += centrality;
  }
  for (Point& point : points) point.weight /= total, point.centrality /= total_centrality;
  return points;
}

bool lies_on(const Support& plane, const Point& point) {
  return (std::abs(plane.height(point.position)) < point.tolerance) & (dot(plane.up, point.normal) > 0.85f);
}

// Refits the plane to the points on it, and finds its outline.
void settle(Support& plane, const std::vector<Point>& points) {
  PointMoments moments;
  for (const Point& point : points) {
    if (lies_on(plane, point)) moments.add(point.position, point.weight * square(0.005f / point.tolerance));
  }
  if (moments.weight > 0) {
    plane.centre = moments.mean().as<float>();
    plane.up = fitted_normal(moments.covariance(), plane.up, 0.005);
  }
  const Float3 sideways = std::abs(plane.up.x) < 0.9f ? Float3{1, 0, 0} : Float3{0, 0, 1};
  plane.along = unit(cross(plane.up, sideways)), plane.across = cross(plane.along, plane.up);
  plane.reach = {};
  for (const Point& point : points) {
    if (!lies_on(plane, point)) continue;
    const Footprint own = plane.footprint(point.position);
    for (int d = 0; d < kDirections; ++d) plane.reach[d] = greater(plane.reach[d], own[d]);
  }
}

using Surroundings = std::array<float, 22>;

Surroundings describe_surroundings(const Support& plane, const std::vector<Point>& points) {
  enum { kOn, kBelow, kAbove, kOver, kLow, kTouching, kSmall, kParallelAbove, kParallelBelow, kKinds };
  float shares[kKinds] = {}, central[kKinds] = {}, height_over = 0, central_distance = 0;
  for (const Point& point : points) {
    const float height = plane.height(point.position), level = dot(plane.up, point.normal);
    const bool above = height > point.tolerance, below = height < -point.tolerance;
    const bool over = above & (plane.outside(point.position) < 0), low = over & (height < 0.25f);
    const bool kinds[kKinds] = {lies_on(plane, point),
                                below,
                                above,
                                over,
                                low,
                                over && height < 0.04f && level < 0.7f,
                                low && point.of_small_region,
                                above && level > 0.95f,
                                below && level > 0.95f};
    for (int k = 0; k < kKinds; ++k)
      shares[k] += kinds[k] * point.weight, central[k] += kinds[k] * point.centrality;
    height_over += over * point.weight * height;
    central_distance += point.centrality * std::abs(height);
  }
  Surroundings features{8 * height_over / (shares[kOver] + 1e-4f), 8 * central_distance,
                        plane.reach[0] + plane.reach[4], plane.reach[2] + plane.reach[6]};
  for (int k = 0; k < kKinds; ++k)
    features[4 + k] = 4 * std::sqrt(shares[k]), features[4 + kKinds + k] = 4 * std::sqrt(central[k]);
  return features;
}

}  // namespace

Support find_support(const Graph& graph, const Judge& judge, Team& team) {
  const Surface& surface = graph.scene.surface;
  std::vector<int> candidates;
  const auto solid_area = [&](int r) { return graph.regions[r].points.weight; };
  for (int r = 0; r < graph.size(); ++r) {
    const Shape& shape = graph.shapes[r];
    if (solid_area(r) >= 0.002 * surface.width * surface.height && dot(shape.normal, shape.centre) < 0)
      candidates.push_back(r);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](int a, int b) { return solid_area(a) > solid_area(b); });
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  const int count = static_cast<int>(candidates.size());
  if (count == 0) return {};

  const std::vector<Point> points = sample_points(graph);
  std::vector<Support> planes(count);
  std::vector<Surroundings> surroundings(count);
  team.for_ranges(count, 1, [&](int i, int) {
    const Shape& shape = graph.shapes[candidates[i]];
    planes[i] = {true, shape.normal, {}, {}, shape.centre};
    settle(planes[i], points);
    surroundings[i] = describe_surroundings(planes[i], points);
  });

  Support best;
  float best_logit = kLeastLogit;
  judge.ask(
      0, count,
      [&](int i, Row& row) {
        const Support& plane = planes[i];
        const Shape& shape = graph.shapes[candidates[i]];
        row.all(frame_traits(graph.scene));
        row.all(shape.traits);
        row.all(surroundings[i]);
        row(2 * std::abs(plane.up.x), 2 * plane.up.y, 2 * plane.up.z, 2 * plane.height({}), plane.centre.z);
        row(4 * std::abs(shape.ellipse.x / surface.width - 0.5f),
            4 * (shape.ellipse.y / surface.height - 0.5f),
            solid_area(candidates[i]) / solid_area(candidates[0]));
        return Subject{candidates[i]};
      },
      [&](int i, float logit, float) {
        if (logit > best_logit) best_logit = logit, best = planes[i];
      });
  if (best.found) settle(best, points);
  return best;
}

}  // namespace rgbdseg::merge
