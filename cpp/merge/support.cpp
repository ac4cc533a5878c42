#include "merge/support.hpp"

#include <algorithm>

namespace rgbdseg::merge {
namespace {

struct Point {
  Float3 position, normal;
  float weight;      // its share of the area with depth
  float centrality;  // its share, favouring the middle of the view
  float tolerance;
  bool of_small_region;
  float objectness;
};

float plane_tolerance(const Surface& surface, float depth) {
  return (2 * surface.waviness * depth + 0.004f) * depth;
}

std::vector<Point> sample_points(const Graph& graph) {
  const Surface& surface = graph.scene.surface;
  const Macropixels& macropixels = graph.scene.macropixels;
  std::vector<Point> points;
  float total = 0, total_centrality = 0;
  int step = std::max(1, macropixels.size() / kSupportPoints);
  while (std::gcd(step, macropixels.columns) > 1) --step;
  for (int i = 0; i < macropixels.size(); i += step) {
    const Macropixel& m = macropixels.items[i];
    if (m.solid == 0) continue;
    const float centrality =
        m.solid * fast_exp(-10 * (square(m.x / surface.width - 0.5f) + square(m.y / surface.height - 0.5f)));
    const bool small = graph.regions[graph.region_of[i]].area() < 0.04f * surface.width * surface.height;
    const float tolerance = plane_tolerance(surface, m.point.z);
    points.push_back({m.point, m.normal, m.solid, centrality, tolerance, small,
                      graph.regions[graph.region_of[i]].objectness()});
    total += m.solid, total_centrality += centrality;
  }
  for (Point& point : points) point.weight /= total, point.centrality /= total_centrality;
  return points;
}

bool lies_on(const Support& plane, const Point& point) {
  return (std::abs(plane.height(point.position)) < point.tolerance) & (dot(plane.up, point.normal) > 0.85f);
}

enum class Fixed { nothing, normal, plane };

// Refits as much of the plane as is not fixed to the points on it, and finds its outline.
void settle(Support& plane, const std::vector<Point>& points, Fixed fixed) {
  PointMoments moments;
  for (const Point& point : points) {
    if (lies_on(plane, point)) moments.add(point.position, point.weight * square(0.005f / point.tolerance));
  }
  if (moments.weight > 0) {
    const Float3 mean = moments.mean().as<float>();
    plane.centre = fixed == Fixed::plane ? mean - plane.up * plane.height(mean) : mean;
    if (fixed == Fixed::nothing) plane.up = fitted_normal(moments.covariance(), plane.up, 0.005);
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

// The floor of a full bin shows in a few patches, too small for the sampled points. So the plane is fitted
// anew to all macropixels: first to the region's own, and then to the background ever closer to it.
void refit_to_patches(Support& plane, const Graph& graph, int region) {
  const Macropixels& macropixels = graph.scene.macropixels;
  const float* sums = graph.regions[region].sums.data();
  plane.up = unit(Float3{sums[Region::kNx], sums[Region::kNy], sums[Region::kNz]});
  plane.centre = graph.shapes[region].centre;
  for (const float slack : {-1.f, -1.f, 0.15f, 0.07f, 0.03f, 0.f}) {  // as a slope; -1 for the region alone
    PointMoments moments;
    Float3 normal;
    for (int i = 0; i < macropixels.size(); ++i) {
      const Macropixel& m = macropixels.items[i];
      const int own = graph.region_of[i];
      const float level = dot(m.normal, plane.up);
      if (m.solid == 0 || level < 0.85f || (slack < 0 && own != region)) continue;
      const float reach = 0.5f * plane_tolerance(graph.scene.surface, m.point.z) +
                          std::abs(slack) * lesser(length(m.point - plane.centre), 0.25f);
      if (slack >= 0 && std::abs(plane.height(m.point)) > 2 * reach) continue;  // such as the room's floor
      const float trust = own == region ? 1 : 1 - graph.regions[own].objectness();
      const float weight =
          m.solid * trust / square(1 + square(plane.height(m.point) / reach)) / (1 + 60 * (1 - level));
      moments.add(m.point, weight), normal += m.normal * weight;
    }
    if (!(moments.weight > 0)) return;
    plane.centre = moments.mean().as<float>();
    plane.up = fitted_normal(moments.covariance(), unit(normal), slack < 0 ? 0.03 : 0.01);
  }
}

enum { kOn, kBelow, kAbove, kOver, kLow, kTouching, kSmall, kParallelAbove, kParallelBelow, kKinds };

// Where the points lie, seen from a plane.
struct Surroundings {
  float shares[kKinds], central[kKinds], height_over, central_distance;
  float objects, objects_over, objects_below, objects_on, objects_height, facing, steep_below, leaning_in,
      leaning_out;
};

Surroundings sum_surroundings(const Support& plane, const std::vector<Point>& points) {
  Surroundings sums{};
  float *shares = sums.shares, *central = sums.central;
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
    sums.height_over += over * point.weight * height;
    sums.central_distance += point.centrality * std::abs(height);
    const float object = point.weight * point.objectness, wall = (point.weight - object) * (level < 0.7f);
    sums.objects += object, sums.objects_over += object * over, sums.objects_below += object * below;
    sums.objects_on += object * kinds[kOn], sums.objects_height += object * height;
    sums.facing += point.centrality * level, sums.steep_below += wall * below;
    const bool inward = dot(point.normal, plane.centre - point.position) + level * height > 0;
    sums.leaning_in += wall * (above & inward), sums.leaning_out += wall * (above & !inward);
  }
  return sums;
}

template <class AnyRow>
void describe_shares(const float* shares, AnyRow& row) {
  const auto root = [&](int kind) { return std::sqrt(shares[kind]); };
  row("on", 4, root(kOn), "on the plane");
  row("below", 4, root(kBelow), "below it");
  row("above", 4, root(kAbove), "above it");
  row("over", 4, root(kOver), "above it and within its outline");
  row("low", 4, root(kLow), "over it and low");
  row("touching", 4, root(kTouching), "just over it and steep");
  row("small", 4, root(kSmall), "over it, low and in small regions");
  row("parallel_above", 4, root(kParallelAbove), "above it and parallel");
  row("parallel_below", 4, root(kParallelBelow), "below it and parallel");
}

// The plane of region `r`, as one of several candidates.
template <class AnyRow>
Subject describe_plane(const Graph& graph, int r, int largest, const Support& plane,
                       const Surroundings& around, AnyRow& row) {
  describe_frame(graph.scene, row);
  row.group("region", "The region");
  describe_region(graph.regions[r], graph.shapes[r], graph.scene, row);
  row.group("extent", "Its plane");
  row("height_over", 8, around.height_over / (around.shares[kOver] + 1e-4f),
      "the mean height of what is over it");
  row("central_distance", 8, around.central_distance, "its mean distance from the middle of the view");
  row("across", 1, plane.reach[0] + plane.reach[4], "its width");
  row("along", 1, plane.reach[2] + plane.reach[6], "its length");
  row.group("share", "The root of the share of all points");
  describe_shares(around.shares, row);
  row.group("central_share", "The root of the share of central points");
  describe_shares(around.central, row);
  const float per_object = 1 / (around.objects + 1e-3f);
  row.group("objects", "The objects, once they are known");
  row("own", 3, graph.regions[r].objectness(), "the region's own objectness");
  row("over", 3, around.objects_over * per_object, "the share of them over the plane and within its outline");
  row("below", 6, around.objects_below * per_object, "the share below it");
  row("on", 4, around.objects_on * per_object, "the share in it");
  row("height", 12, around.objects_height * per_object, "their mean height");
  row.group("walls", "The other surfaces");
  row("facing", 3, around.facing, "the mean cosine between their normals and the plane's");
  row("below", 4, std::sqrt(around.steep_below), "the root of the share that are steep and below it");
  row("inward", 4, std::sqrt(around.leaning_in), "the same for those above it that face its middle");
  row("outward", 4, std::sqrt(around.leaning_out), "the same for those above it that face away");
  row.group("pose", "Its plane, from the camera");
  row("normal_x", 2, std::abs(plane.up.x), "the size of its normal's sideways part");
  row("normal_y", 2, plane.up.y, "its normal's downward part");
  row("normal_z", 2, plane.up.z, "its normal's forward part");
  row("camera_height", 2, plane.height({}), "the camera's height over it");
  row("depth", 1, plane.centre.z, "the depth of its centre");
  describe_place_in_view(graph.shapes[r], graph.scene.surface, row);
  row("relative_area", 1, graph.regions[r].points.weight / graph.regions[largest].points.weight,
      "the region's area over the largest candidate's");
  return {r};
}

}  // namespace

void list_support_features(const Graph& graph, FeatureList& list) {
  describe_plane(graph, 0, 0, {}, {}, list);
}

Support find_support(const Graph& graph, const KnownSupport& known, bool distinct,
                     const Classifier& classifier, ThreadPool& pool) {
  const Surface& surface = graph.scene.surface;
  if (known.plane) {
    const auto [a, b, c, d] = *known.plane;
    const Float3 up{a, b, c}, ahead{0, 0, 1};
    Support plane{surface.has_depth, up, {}, {}, ahead - up * (c + d / surface.median_depth)};
    settle(plane, sample_points(graph), Fixed::plane);
    return plane.found ? plane : Support{};
  }
  const auto normal_of = [&](int r) {
    return known.up ? Float3{(*known.up)[0], (*known.up)[1], (*known.up)[2]} : graph.shapes[r].normal;
  };
  std::vector<int> candidates;
  const auto solid_area = [&](int r) { return graph.regions[r].points.weight; };
  for (int r = 0; r < graph.size(); ++r) {
    const Shape& shape = graph.shapes[r];
    if (solid_area(r) >= kLeastSupportShare * surface.width * surface.height &&
        dot(shape.normal, shape.centre) < 0 && (!known.up || dot(shape.normal, normal_of(r)) > kLevelCosine))
      candidates.push_back(r);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](int a, int b) { return solid_area(a) > solid_area(b); });
  int count = 0;
  for (size_t i = 0; i < candidates.size() && count < kMostSupports + distinct * kMoreSupports; ++i) {
    const Shape& shape = graph.shapes[candidates[i]];
    const auto repeats = [&](int r) {
      const Shape& other = graph.shapes[r];
      return dot(shape.normal, other.normal) > kSameCosine &&
             std::abs(dot(other.normal, shape.centre - other.centre)) < kSameHeight;
    };
    const bool is_object = graph.regions[candidates[i]].objectness() > kSureObjectness;
    if (!distinct || !(is_object || std::any_of(&candidates[0], &candidates[0] + count, repeats)))
      candidates[count++] = candidates[i];
  }
  if (count == 0) return {};

  const std::vector<Point> points = sample_points(graph);
  const Fixed fixed = known.up ? Fixed::normal : Fixed::nothing;
  std::vector<Support> planes(count);
  std::vector<Surroundings> surroundings(count);
  pool.for_ranges(count, 1, [&](int i, int) {
    const Shape& shape = graph.shapes[candidates[i]];
    planes[i] = {true, normal_of(candidates[i]), {}, {}, shape.centre};
    settle(planes[i], points, fixed);
    surroundings[i] = sum_surroundings(planes[i], points);
  });

  Support best;
  float best_logit = kLeastSupportLogit;
  int chosen = 0;
  classifier.classify(0, count, one_by_one([&](int i, Row& row) {
                        return describe_plane(graph, candidates[i], candidates[0], planes[i], surroundings[i],
                                              row);
                      }),
                      [&](int i, float logit, float) {
                        if (logit > best_logit) best_logit = logit, best = planes[i], chosen = i;
                      });
  if (!best.found) return best;
  best.logit = best_logit;
  const bool patchy = distinct && !known.up && surroundings[chosen].shares[kOn] < kPatchyShare;
  if (patchy) refit_to_patches(best, graph, candidates[chosen]);
  settle(best, points, patchy ? Fixed::plane : fixed);
  return best;
}

bool is_same(const Support& a, const Support& b) {
  if (!a.found || !b.found) return a.found == b.found;
  return dot(a.up, b.up) > kSameCosine && std::abs(a.height(b.centre)) < kSameHeight;
}

}  // namespace rgbdseg::merge
