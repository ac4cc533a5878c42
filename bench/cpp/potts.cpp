// Times the stages of the Potts method, and the tuned sampler beside a plain one.
#include "potts/potts.hpp"

#include "grid/union_find.hpp"
#include "harness.hpp"

using namespace rgbdseg;
using namespace rgbdseg::potts;

namespace {

// Swendsen-Wang as in the textbook. Returns the number of clusters in the last sweep.
int plain_sample(const Couplings& couplings, const Sampling& settings, Image<int32_t> clusters) {
  const BondMap<const float> lattice = couplings.distances;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform;
  std::vector<float> freezing;
  for (int bond = 0; bond < lattice.index(lattice.height, 0); ++bond)
    freezing.push_back(1 - std::exp(-couplings[bond] / settings.temperature));
  std::vector<int> spins(clusters.size()), cluster_spins;
  for (int sweep = 0; sweep < settings.sweeps; ++sweep) {
    UnionFind sets(clusters.size());
    for (int y = 0; y < lattice.height; ++y) {
      for (int d = 0; d < kDirections; ++d) {
        for (int x = lattice.first(d); x < lattice.last(y, d); ++x) {
          const int i = y * lattice.width + x, j = i + lattice.step(d);
          if (spins[i] == spins[j] && uniform(random) < freezing[lattice.index(y, d) + x]) sets.unite(i, j);
        }
      }
    }
    cluster_spins.resize(sets.number(clusters.data));
    for (int& spin : cluster_spins) spin = random() % settings.states;
    for (int i = 0; i < clusters.size(); ++i) spins[i] = cluster_spins[clusters[i]];
  }
  return static_cast<int>(cluster_spins.size());
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Options options(argc, argv);
  const bench::Scene scene(options.width, options.height);
  ThreadPool pool(options.threads);

  // The stacked features of eq. 7, since the channel tables are Python's to build.
  Settings settings{{{}, 20, 1.5f}, 0.9f, {}, 40};
  for (auto source : {Source::red, Source::green, Source::blue})
    settings.features.blocks.push_back({source, 0.7f, {}});
  for (auto source : {Source::slope_x, Source::slope_y, Source::slope_norm}) {
    settings.features.blocks.push_back({source, 0.3f, {}});
  }
  settings.sampling.majority = false;

  const Raster<int32_t> labels(options.width, options.height);
  const Raster<float> values(options.width * kDirections, options.height);
  const BondMap<float> bonds{values.data, options.width, options.height};
  bench::report("whole method", 11, [&] { segment(scene.frame, scene.mask, settings, labels, pool); });
  float mean = 0;
  bench::report("feature distances", 11,
                [&] { mean = bond_distances(scene.frame, scene.mask, settings.features, bonds, pool); });
  const Couplings couplings(bonds, settings.scale * mean);
  int tuned_count = 0, plain_count = 0;
  const double tuned = bench::report(
      "tuned sampler", 11, [&] { tuned_count = sample(couplings, settings.sampling, labels, {}, pool); });
  const double plain = bench::report(
      "plain sampler", 1, [&] { plain_count = plain_sample(couplings, settings.sampling, labels); });
  std::printf("%.0f times as fast; %d clusters against %d\n", plain / tuned, tuned_count, plain_count);
}
