#include "game/payoff.hpp"

#include <limits>
#include <unordered_map>

#include "geometry/vector.hpp"
#include "grid/math.hpp"

namespace rgbdseg::game {
namespace {

// Below this two macropixels are unrelated, and are not paired just for being the last ones left.
constexpr float kLeastPayoff = 1e-6f;

// Eq. 3.
float steepness(int step, Image<const float> depth, Pinhole camera) {
  const auto point = [&](int i) {
    return Double3{(i % depth.width - camera.cx) / camera.fx, (i / depth.width - camera.cy) / camera.fy, 1} *
           depth[i];
  };
  const Double3 drop = unit(point(step_end(step, depth.width)) - point(step_start(step)));
  return static_cast<float>(std::asin(std::min(std::abs(drop.z), 1.0)) * (2 / 3.141592653589793));
}

}  // namespace

std::vector<Player> find_players(Image<const Rgb> color, Image<const float> depth,
                                 Image<const int32_t> macropixels, int count) {
  struct Sums {
    int64_t size = 0, x = 0, y = 0, r = 0, g = 0, b = 0;
  };
  const auto for_runs = [&](const auto& visit) {
    for (int y = 0; y < color.height; ++y) {
      const int32_t* row = macropixels.row(y);
      for (int start = 0, end = 0; start < color.width; start = end) {
        while (end < color.width && row[end] == row[start]) ++end;
        if (row[start] > 0) visit(row[start] - 1, y, start, end);
      }
    }
  };
  std::vector<Sums> sums(count);
  for_runs([&](int m, int y, int start, int end) {
    Sums s = sums[m];
    for (int x = start; x < end; ++x)
      s.x += x, s.r += color(x, y).r, s.g += color(x, y).g, s.b += color(x, y).b;
    s.size += end - start, s.y += int64_t{y} * (end - start);
    sums[m] = s;
  });
  std::vector<Player> players(count);
  std::vector<std::pair<bool, double>> best(count, {true, std::numeric_limits<double>::infinity()});
  for_runs([&](int m, int y, int start, int end) {
    const double cx = static_cast<double>(sums[m].x) / sums[m].size,
                 dy = y - static_cast<double>(sums[m].y) / sums[m].size;
    if (!best[m].first && dy * dy >= best[m].second) return;
    for (int x = start; x < end; ++x) {
      const std::pair<bool, double> merit{!(depth(x, y) > 0), (x - cx) * (x - cx) + dy * dy};
      if (merit < best[m]) best[m] = merit, players[m].pixel = y * color.width + x;
    }
  });
  for (int m = 0; m < count; ++m) {
    const Sums& s = sums[m];
    const double luma = 0.299 * s.r + 0.587 * s.g + 0.114 * s.b;
    players[m].u = static_cast<float>(0.492 * (s.b - luma) / s.size),
    players[m].v = static_cast<float>(0.877 * (s.r - luma) / s.size);
  }
  return players;
}

std::vector<float> payoff_matrix(const std::vector<Player>& players, const SpanningTree& tree,
                                 Image<const float> depth, Pinhole camera, float sigma_c, float sigma_z) {
  const size_t n = players.size();
  std::vector<int32_t> pixels;
  for (const Player& player : players) pixels.push_back(player.pixel);
  const std::vector<int32_t> steps = tree.largest_steps(pixels);
  std::unordered_map<int32_t, float> known{{kUnreachable, 1.f},
                                           {kSamePixel, 0.f}};  // there are under n steps
  std::vector<float> payoff(n * n, 0);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const auto [entry, is_new] = known.try_emplace(steps[i * n + j]);
      if (is_new) entry->second = steepness(entry->first, depth, camera);
      const float d_z = depth[pixels[i]] > 0 || depth[pixels[j]] > 0 ? entry->second : 0;
      const float d_c2 = square(players[i].u - players[j].u) + square(players[i].v - players[j].v);
      const float value = fast_exp(-0.5f * (d_c2 / sigma_c + d_z * d_z / sigma_z));
      payoff[i * n + j] = payoff[j * n + i] = value < kLeastPayoff ? 0 : value;
    }
  }
  return payoff;
}

}  // namespace rgbdseg::game
