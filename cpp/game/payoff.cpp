#include "game/payoff.hpp"

#include <limits>

#include "game/runs.hpp"
#include "geometry/vector.hpp"
#include "grid/math.hpp"

namespace rgbdseg::game {
namespace {

// Below this two macropixels are unrelated, and are not paired just for being the last ones left.
constexpr float kLeastPayoff = 1e-6f;

// Eq. 3.
float steepness(int step, Image<const float> depth, Pinhole camera) {
  if (step < 0) return step == kUnreachable ? 1.f : 0.f;
  const auto point = [&](int i) {
    return Double3{(i % depth.width - camera.cx) / camera.fx, (i / depth.width - camera.cy) / camera.fy, 1} *
           depth[i];
  };
  const Double3 drop = unit(point(step_end(step, depth.width)) - point(step_start(step)));
  return static_cast<float>(std::asin(std::min(std::abs(drop.z), 1.0)) * (2 / 3.141592653589793));
}

// The first of the members that are nearest to (cx, cy), among those that pass `counts(x, y)`.
template <class Counts>
int nearest_member(ArrayView<const Run> runs, double cx, double cy, int width, const Counts& counts) {
  double least = std::numeric_limits<double>::infinity();
  int pixel = 0;
  for (const Run& run : runs) {
    const double dy = run.y - cy;
    if (dy * dy >= least) continue;
    // Only the two columns beside the centre matter, if both count.
    int first = std::clamp(static_cast<int>(cx), run.begin, run.end - 1), last = std::min(first + 2, run.end);
    if (!counts(first, run.y) || !counts(last - 1, run.y)) first = run.begin, last = run.end;
    for (int x = first; x < last; ++x) {
      const double distance = (x - cx) * (x - cx) + dy * dy;
      if (distance < least && counts(x, run.y)) least = distance, pixel = run.y * width + x;
    }
  }
  return pixel;
}

Player make_player(ArrayView<const Run> runs, Image<const Rgb> color, Image<const float> depth) {
  int64_t size = 0, twice_x = 0, y = 0, r = 0, g = 0, b = 0;
  bool has_depth = false;
  for (const Run& run : runs) {
    const int64_t length = run.end - run.begin;
    size += length, twice_x += length * (run.begin + run.end - 1), y += length * run.y;
    const Rgb* row = color.row(run.y);
    for (int x = run.begin; x < run.end; ++x) r += row[x].r, g += row[x].g, b += row[x].b;
    has_depth = has_depth || std::any_of(depth.row(run.y) + run.begin, depth.row(run.y) + run.end,
                                         [](float z) { return z > 0; });
  }
  const double luma = 0.299 * r + 0.587 * g + 0.114 * b;
  return {static_cast<float>(0.492 * (b - luma) / size), static_cast<float>(0.877 * (r - luma) / size),
          nearest_member(runs, 0.5 * twice_x / size, static_cast<double>(y) / size, depth.width,
                         [&](int column, int row) { return !has_depth || depth(column, row) > 0; })};
}

}  // namespace

std::vector<Player> find_players(Image<const Rgb> color, Image<const float> depth,
                                 Image<const int32_t> macropixels, int count, ThreadPool& pool) {
  const Sorted<Run> runs = runs_by_label(macropixels, count + 1, pool);
  std::vector<Player> players(count);
  pool.for_each(count, [&](int m) { players[m] = make_player(runs[m + 1], color, depth); });
  return players;
}

std::vector<float> payoff_matrix(const std::vector<Player>& players, const SpanningTree& tree,
                                 Image<const float> depth, Pinhole camera, float sigma_c, float sigma_z,
                                 ThreadPool& pool) {
  const int n = static_cast<int>(players.size());
  std::vector<int32_t> pixels;
  std::vector<float> us, vs, has_depth, steepnesses, payoff(static_cast<size_t>(n) * n);
  for (const Player& player : players) {
    pixels.push_back(player.pixel), us.push_back(player.u), vs.push_back(player.v);
    has_depth.push_back(depth[player.pixel] > 0);
  }
  const LargestSteps largest = tree.largest_steps(pixels);
  for (const int step : largest.steps) steepnesses.push_back(steepness(step, depth, camera));
  pool.for_ranges(n, 32, [&](int begin, int end) {
    const float *u = us.data(), *v = vs.data(), *known = has_depth.data(), *steep = steepnesses.data();
    const float of_color = sigma_c, of_depth = sigma_z;
    for (int i = begin; i < end; ++i) {
      const int32_t* step = &largest.of_pair[static_cast<size_t>(i) * n];
      float* row = &payoff[static_cast<size_t>(i) * n];
      RGBDSEG_SIMD
      for (int j = 0; j < n; ++j) {
        const float d_z = greater(known[i], known[j]) * steep[step[j]];
        const float d_c2 = square(u[i] - u[j]) + square(v[i] - v[j]);
        const float value = fast_exp(-0.5f * (d_c2 / of_color + d_z * d_z / of_depth));
        row[j] = value < kLeastPayoff ? 0 : value;
      }
      row[i] = 0;
    }
  });
  return payoff;
}

}  // namespace rgbdseg::game
