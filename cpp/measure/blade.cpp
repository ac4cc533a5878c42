#include "measure/blade.hpp"

#include <algorithm>
#include <array>

#include "grid/dispatch.hpp"
#include "grid/math.hpp"

namespace rgbdseg::measure {
namespace {

constexpr int kTerms = 6, kLeastPoints = 24;
constexpr float kOutlier = 4.5f;         // times the median residual
constexpr float kMostRoughness = 0.04f;  // the median residual beyond the noise, over the leaf's radius
constexpr float kOnSheet = 0.35f;        // of the radius, besides the noise

using Terms = std::array<double, kTerms>;

// Solves a positive definite system by elimination.
Terms solve_normal_equations(std::array<Terms, kTerms> matrix, Terms right) {
  for (int pivot = 0; pivot < kTerms; ++pivot) {
    for (int row = 0; row < kTerms; ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = 0; column < kTerms; ++column) matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (int row = 0; row < kTerms; ++row) right[row] /= matrix[row][row];
  return right;
}

// A height that is quadratic over the plane that fits the points. Local lengths are in the leaf's radii.
struct Sheet {
  Sheet(const std::vector<Float3>& points, Float3 normal) {
    PointMoments moments;
    for (const Float3 point : points) moments.add(point, 1);
    centre = moments.mean().as<float>();
    radius = std::sqrt(static_cast<float>(moments.covariance().trace()) + 1e-20f);
    const Float3 w = fitted_normal(moments.covariance(), normal, 0.02 * radius);
    const Float3 away = dot(w, centre) > 0 ? w : w * -1,
                 u = unit(cross(away, std::abs(w.x) < 0.9f ? Float3{1, 0, 0} : Float3{0, 1, 0}));
    axes = {u * (1 / radius), cross(away, u) * (1 / radius), away * (1 / radius)};
    std::array<Terms, kTerms> matrix{};
    Terms right{};
    for (const Float3 point : points) {
      const Float3 at = turned(point - centre);
      const Terms terms{1, at.x, at.y, at.x * at.x, at.x * at.y, at.y * at.y};
      for (int row = 0; row < kTerms; ++row) {
        for (int column = 0; column < kTerms; ++column) matrix[row][column] += terms[row] * terms[column];
        matrix[row][row] += 1e-4, right[row] += terms[row] * at.z;
      }
    }
    const Terms solved = solve_normal_equations(matrix, right);
    for (int term = 0; term < kTerms; ++term) k[term] = static_cast<float>(solved[term]);
  }

  Float3 turned(Float3 way) const { return {dot(way, axes[0]), dot(way, axes[1]), dot(way, axes[2])}; }
  float bend(Float3 at) const { return k[3] * at.x * at.x + k[4] * at.x * at.y + k[5] * at.y * at.y; }
  float residual(Float3 at) const { return at.z - (k[0] + k[1] * at.x + k[2] * at.y + bend(at)); }
  Float3 gradient(Float3 at) const {
    return {-k[1] - 2 * k[3] * at.x - k[4] * at.y, -k[2] - k[4] * at.x - 2 * k[5] * at.y, 1};
  }

  Float3 centre;
  float radius;
  std::array<Float3, 3> axes;
  std::array<float, kTerms> k;
};

// Drops the points that are far from the sheet, and gives the median distance.
float drop_outliers(const Sheet& sheet, std::vector<Float3>& points) {
  const auto distance = [&](Float3 point) {
    return lesser(std::abs(sheet.residual(sheet.turned(point - sheet.centre))), 1e30f);
  };
  std::vector<float> distances(points.size());
  std::transform(points.begin(), points.end(), distances.begin(), distance);
  std::nth_element(distances.begin(), distances.begin() + distances.size() / 2, distances.end());
  const float median = distances[distances.size() / 2];
  points.erase(std::remove_if(points.begin(), points.end(),
                              [&](Float3 point) { return distance(point) > kOutlier * median + 1e-4f; }),
               points.end());
  return median;
}

// The first and last places along each row, or each column, at which something was seen.
struct Spans {
  explicit Spans(int count) : first(count, 1 << 30), last(count, -2) {}
  void add(int line, int place) {
    first[line] = std::min(first[line], place), last[line] = std::max(last[line], place);
  }
  bool reach(int line, int place) const { return place >= first[line] - 1 && place <= last[line] + 1; }
  std::vector<int> first, last;
};

}  // namespace

std::optional<Blade> fit_blade(const Frame& frame, const std::vector<Run>& runs,
                               const std::vector<Float3>& points, Float3 normal, float noise) {
  if (points.size() < kLeastPoints) return {};
  std::vector<Float3> inliers = points;
  Sheet sheet(inliers, normal);
  float roughness = 0;
  for (int round = 0; round < 2; ++round)
    roughness = drop_outliers(sheet, inliers), sheet = Sheet(inliers, normal);
  if (!(roughness < kMostRoughness + noise / sheet.radius)) return {};

  int left = frame.depth.width, right = 0;
  for (const Run& run : runs) left = std::min(left, run.begin), right = std::max(right, run.end);
  const int top = runs.front().y;
  Spans rows(runs.back().y - top + 1), columns(right - left);
  const Pinhole c = frame.camera;
  const float tolerance = kOnSheet * sheet.radius + 3 * noise;
  std::vector<float> depths(right - left), areas(right - left);
  double area = 0, seen = 0, pixels = 0, stray = 0;
  for (const Run& run : runs) {
    const int count = run.end - run.begin;
    vectorized([&, sheet, c, depth = depths.data(), own_area = areas.data()] {
      RGBDSEG_SIMD
      for (int i = 0; i < count; ++i) {
        // Where the line of sight meets the sheet or, if it misses, passes closest.
        const Float3 ray{(run.begin + i - c.cx) / c.fx, (run.y - c.cy) / c.fy, 1}, way = sheet.turned(ray);
        const Float3 start = sheet.turned(ray * sheet.centre.z - sheet.centre);
        const float slope = dot(sheet.gradient(start), way), off = sheet.residual(start),
                    bend = sheet.bend(way);
        const float crossing = std::sqrt(greater(slope * slope + 4 * bend * off, 0));
        const float step = clamp(crossing > 0 ? -2 * off / (slope + crossing) : slope / (2 * bend),
                                 -2.5f * sheet.radius, 2.5f * sheet.radius);
        const float cosine = crossing * sheet.radius / length(sheet.gradient(start + way * step));
        depth[i] = sheet.centre.z + step;
        own_area[i] = square(depth[i]) / greater(cosine, kLeastFacing * length(ray));
      }
    });
    for (int i = 0, x = run.begin; i < count; ++i, ++x) {
      area += areas[i], seen += square(depths[i]), ++pixels;
      if (std::abs(frame.depth(x, run.y) - depths[i]) < tolerance)
        rows.add(run.y - top, x), columns.add(x - left, run.y);
    }
  }
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end; ++x)
      stray += !rows.reach(run.y - top, x) && !columns.reach(x - left, run.y);
  }
  return Blade{static_cast<float>(area / (c.fx * c.fy)), static_cast<float>(seen / area),
               static_cast<float>(stray / pixels)};
}

}  // namespace rgbdseg::measure
