#include "picks/samples.hpp"

namespace rgbdseg::picks {

constexpr float kSamples = 160 * 120;

Samples::Samples(const Scene& scene, const std::vector<int32_t>& object_of, int objects)
    : step(std::max(1, static_cast<int>(std::sqrt(scene.labels.size() / kSamples) + 0.5f))),
      columns(ceil_div(scene.labels.width, step)),
      rows(ceil_div(scene.labels.height, step)),
      cells(static_cast<size_t>(columns) * rows),
      inner(objects) {
  const int rim = ceil_div(step, 2);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int x = column * step, y = row * step, id = scene.labels(x, y);
      if (object_of[id] < 0) continue;
      Sample& sample = cells[row * columns + column];
      sample = {object_of[id], {x, y}, {}};
      if (!(scene.read(id, sample.pixel) > 0)) continue;
      sample.point = scene.point(sample.pixel);
      if (scene.shows(id, {x - rim, y}) && scene.shows(id, {x + rim, y}) && scene.shows(id, {x, y - rim}) &&
          scene.shows(id, {x, y + rim}))
        inner[sample.object].push_back(sample);
    }
  }
}

}  // namespace rgbdseg::picks
