// Times the game method, and its replicator dynamics beside eq. 5 as printed.
#include <numeric>

#include "game/game.hpp"
#include "harness.hpp"

using namespace rgbdseg;
using namespace rgbdseg::game;

namespace {

// Returns the number of clusters. A game ends at the same tolerance, or after 20,000 iterations.
int plain_peel(const std::vector<float>& payoff, int n, double tolerance) {
  std::vector<int> players(n);
  std::iota(players.begin(), players.end(), 0);
  int clusters = 0;
  for (; !players.empty(); ++clusters) {
    const size_t size = players.size();
    std::vector<double> x(size, 1.0 / size), earnings(size);
    for (int iteration = 0; iteration < 20000; ++iteration) {
      for (size_t i = 0; i < size; ++i) {
        earnings[i] = 0;
        for (size_t j = 0; j < size; ++j) earnings[i] += payoff[players[i] * n + players[j]] * x[j];
      }
      const double mean = std::inner_product(x.begin(), x.end(), earnings.begin(), 0.0);
      if (mean == 0) return clusters + static_cast<int>(size);
      double worst = 0;
      for (size_t i = 0; i < size; ++i) {
        if (x[i] > 1e-3 / size) worst = std::max(worst, std::abs(earnings[i] / mean - 1));
        x[i] = x[i] > 1e-100 ? x[i] * earnings[i] / mean : 0;
      }
      if (worst <= tolerance) break;
    }
    for (size_t i = size; i-- > 0;) {
      if (x[i] > 1e-3 / size) players.erase(players.begin() + i);
    }
  }
  return clusters;
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Options options(argc, argv);
  const bench::Scene scene(options.width, options.height);
  ThreadPool pool(options.threads);
  Settings settings;
  settings.depth_variance = 1e-5f;  // the scene is plain, and would give few macropixels
  const Raster<int32_t> labels(options.width, options.height);
  bench::report("whole method", 11, [&] { segment(scene.frame, scene.mask, settings, labels, pool); });
  find_macropixels(scene.frame, scene.mask, settings, labels, pool);
  const int n = *std::max_element(labels.pixels.begin(), labels.pixels.end());
  const std::vector<float> payoff = find_payoff(scene.frame, scene.mask, settings, labels, n, pool);
  int tuned_count = 0, plain_count = 0;
  const double tuned = bench::report("tuned replicator", 11, [&] {
    tuned_count = static_cast<int>(peel_clusters(payoff.data(), n, settings.dynamics, pool).converged.size());
  });
  const double plain = bench::report(
      "plain replicator", 1, [&] { plain_count = plain_peel(payoff, n, settings.dynamics.tolerance); });
  std::printf("%.0f times as fast; %d clusters against %d, from %d macropixels\n", plain / tuned, tuned_count,
              plain_count, n);
}
