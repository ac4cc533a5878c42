#include "bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled kernels of rgbdseg. Private: call them through the package.";
  rgbdseg::bind_game(module);
  rgbdseg::bind_geometry(module);
  rgbdseg::bind_grid(module);
  rgbdseg::bind_measure(module);
  rgbdseg::bind_merge(module);
  rgbdseg::bind_metrics(module);
  rgbdseg::bind_potts(module);
  rgbdseg::bind_render(module);
  rgbdseg::bind_tracking(module);
}
