#include "plants/ellipses.hpp"

#include <algorithm>

#include "grid/math.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::plants {
namespace {

struct Moments {
  double area = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  // Pixels count as squares, not as points.
  void add(const Run& run) {
    const double n = run.end - run.begin, u = (run.begin + run.end - 1) / 2.0, v = run.y;
    area += n, x += n * u, y += n * v;
    xx += n * (u * u + n * n / 12), xy += n * u * v, yy += n * (v * v + 1.0 / 12);
  }

  Ellipse ellipse() const {
    if (area == 0) return {0, {}, {1, 0}, 1, 1};
    const double u = x / area, v = y / area, a = xx / area - u * u, b = xy / area - u * v,
                 c = yy / area - v * v;
    const double skew = std::sqrt((a - c) * (a - c) / 4 + b * b), cosine = (a - c) / (2 * skew + 1e-9);
    const auto side = [](double variance) {
      return 4 * std::sqrt(greater(static_cast<float>(variance), 1.f / 12));
    };
    return {static_cast<float>(area),
            {static_cast<float>(u), static_cast<float>(v)},
            {static_cast<float>(std::sqrt((1 + cosine) / 2)),
             static_cast<float>(std::copysign(std::sqrt((1 - cosine) / 2), b))},
            side((a + c) / 2 + skew),
            side((a + c) / 2 - skew)};
  }
};

}  // namespace

std::vector<Ellipse> fit_ellipses(Image<const int32_t> labels, const std::vector<int32_t>& leaf_of) {
  std::vector<Moments> moments(*std::max_element(leaf_of.begin(), leaf_of.end()) + 1);
  std::vector<Run> runs;
  for (int y = 0; y < labels.height; ++y) {
    runs.clear();
    append_runs(labels.row(y), y, labels.width, runs);
    for (const Run& run : runs) {
      if (leaf_of[run.label] >= 0) moments[leaf_of[run.label]].add(run);
    }
  }
  std::vector<Ellipse> ellipses;
  for (const Moments& own : moments) ellipses.push_back(own.ellipse());
  return ellipses;
}

std::vector<std::vector<int>> find_neighbours(const std::vector<Ellipse>& ellipses, int count) {
  Point far{1, 1};
  for (const Ellipse& own : ellipses) far = {greater(own.centre.x, far.x), greater(own.centre.y, far.y)};
  const int size = static_cast<int>(ellipses.size());
  const float side =
      greater(std::sqrt(far.x * far.y * count / (size + 1)), greater(far.x, far.y) / (size + 1));
  const int columns = static_cast<int>(far.x / side) + 1, rows = static_cast<int>(far.y / side) + 1;
  const auto slot = [&](float place) { return static_cast<int>(greater(place, 0) / side); };
  std::vector<std::vector<int>> buckets(columns * rows), neighbours(size);
  for (int i = 0; i < size; ++i) {
    auto& bucket = buckets[slot(ellipses[i].centre.y) * columns + slot(ellipses[i].centre.x)];
    if (bucket.size() < 32u * count) bucket.push_back(i);  // this bounds the work for a heap of them
  }
  std::vector<std::pair<float, int>> nearby;
  for (int i = 0; i < size; ++i) {
    const Point centre = ellipses[i].centre;
    nearby.assign(1, {-1e30f, i});
    for (int y = std::max(slot(centre.y) - 1, 0); y <= std::min(slot(centre.y) + 1, rows - 1); ++y) {
      for (int x = std::max(slot(centre.x) - 1, 0); x <= std::min(slot(centre.x) + 1, columns - 1); ++x) {
        for (const int other : buckets[y * columns + x]) {
          if (other != i)
            nearby.emplace_back((ellipses[other].centre - centre).length() - ellipses[other].length / 2,
                                other);
        }
      }
    }
    const auto last = nearby.begin() + std::min<size_t>(count, nearby.size());
    std::partial_sort(nearby.begin(), last, nearby.end());
    for (auto at = nearby.begin(); at != last; ++at) neighbours[i].push_back(at->second);
  }
  return neighbours;
}

}  // namespace rgbdseg::plants
