// Times the largest drops between all pairs: through the spanning tree, and by one Dijkstra a pair.
#include "game/spanning_tree.hpp"
#include "harness.hpp"

using namespace rgbdseg;
using namespace rgbdseg::game;

int main(int argc, char** argv) {
  constexpr int kPixels = 250, kPlainPairs = 20;
  const bench::Options options(argc, argv);
  const bench::Scene scene(options.width, options.height);
  ThreadPool pool(options.threads);
  const Raster<float> depth(options.width, options.height);
  smooth_depth(scene.depth, scene.mask, 3, depth, pool);
  const Buffer<uint16_t> keys = drop_keys(depth, pool);
  std::mt19937 random(1);
  std::vector<int32_t> pixels(kPixels);
  LargestSteps steps;
  for (int32_t& pixel : pixels) pixel = random() % depth.size();

  const double tree = bench::report(
      "tree, all pairs", 11, [&] { steps = SpanningTree(keys, depth.width, pool).largest_steps(pixels); });
  int agreed = 0;
  const double plain = bench::report("Dijkstra, 20 pairs", 1, [&] {
    for (int i = 1; i <= kPlainPairs; ++i)
      agreed += minimax_path(keys, depth.width, pixels[0], pixels[i], pool).largest_step == steps[i];
  });
  std::printf("%d of %d agree; all pairs of %d pixels take as long as %.1f by Dijkstra\n", agreed,
              kPlainPairs, kPixels, tree / plain * kPlainPairs);
  return agreed != kPlainPairs;
}
