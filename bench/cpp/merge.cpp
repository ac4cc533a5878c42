// Times the image stages of the merge method, which need no model and take about half of its time.
#include "merge/merge.hpp"
#include "harness.hpp"
#include "merge/borders.hpp"

using namespace rgbdseg;
using namespace rgbdseg::merge;

int main(int argc, char** argv) {
  const bench::Options options(argc, argv);
  const bench::Scene scene(options.width, options.height);
  ThreadPool pool(options.threads);
  Surface surface;
  Macropixels macropixels;
  bench::report("grid, noise and normals", 51,
                [&] { surface = make_surface(scene.frame, scene.mask, Settings().working_pixels, pool); });
  bench::report("macropixels", 51, [&] { macropixels = make_macropixels(surface, Model().cell, pool); });
  bench::report("borders", 51, [&] { measure_borders(surface, macropixels, pool); });
}
