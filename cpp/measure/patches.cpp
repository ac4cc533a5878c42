#include "measure/patches.hpp"

#include <algorithm>

#include "geometry/normals.hpp"
#include "grid/dispatch.hpp"

namespace rgbdseg::measure {
namespace {

constexpr int kLargestCell = 32;

struct Cell {
  float middle = 0;      // the median inverse depth, or 0 without any
  PointMoments moments;  // of (x, y, inverse depth), without the last one's square
};

// Empties the cells that lie farther from the rest than the object is wide: they show what is behind it.
void drop_strays(std::vector<Cell>& cells, float width_over_depth) {
  std::vector<float> middles;
  for (const Cell& cell : cells) {
    if (cell.middle > 0) middles.push_back(cell.middle);
  }
  if (middles.empty()) return;
  std::nth_element(middles.begin(), middles.begin() + middles.size() / 2, middles.end());
  const float median = middles[middles.size() / 2];
  for (Cell& cell : cells) {
    if (std::abs(median - cell.middle) > (0.02f + 1.5f * width_over_depth) * cell.middle) cell = {};
  }
}

// The inverse depths of a run without its rim, and 0 where there are none to use.
void read_run(const Frame& frame, Image<const int32_t> labels, Run run, int rim, float* inverse_depths) {
  const int first = run.begin == 0 ? 0 : rim, end = run.end - run.begin - (run.end == labels.width ? 0 : rim);
  const int32_t* above = labels.row(std::max(run.y - rim, 0)) + run.begin;
  const int32_t* below = labels.row(std::min(run.y + rim, labels.height - 1)) + run.begin;
  const float* depth = frame.depth.row(run.y) + run.begin;
  RGBDSEG_SIMD
  for (int i = first; i < end; ++i)
    inverse_depths[i] = (above[i] == run.label) & (below[i] == run.label) ? greater(1 / depth[i], 0) : 0;
}

// A row of cells, whose pixels are summed down the columns first, since that vectorises.
class Band {
 public:
  Band(int columns, int cell)
      : cell_(cell),
        width_(columns * cell),
        values_(width_ * cell),
        middles_(width_),
        limits_(width_),
        sums_(5 * width_) {}

  void clear() { std::fill(values_.begin(), values_.end(), 0.f); }
  float* at(int x, int y) { return values_.data() + y * width_ + x; }

  // Sums the cells from `first` to `last`. The band's corner is at (left, top) in the image.
  template <class Limit>
  void sum(int first, int last, int left, int top, const Limit& limit_at, Cell* cells) {
    for (int i = first; i <= last; ++i) {
      const float middle = cells[i].middle = middle_of(i);
      std::fill_n(&middles_[i * cell_], cell_, middle),
          std::fill_n(&limits_[i * cell_], cell_, limit_at(middle));
    }
    std::fill(sums_.begin(), sums_.end(), 0.f);
    float *n = sums_.data(), *y = n + width_, *yy = y + width_, *z = yy + width_, *yz = z + width_;
    const float *middle = middles_.data(), *limit = limits_.data();
    for (int row = 0, end = (last + 1) * cell_; row < cell_; ++row) {
      const float *value = at(0, row), down = static_cast<float>(row);
      RGBDSEG_SIMD
      for (int x = first * cell_; x < end; ++x) {
        const float offset = value[x] - middle[x];
        const bool counts = (value[x] > 0) & (std::abs(offset) <= limit[x]);
        const float weight = counts ? 1.f : 0.f, own = counts ? offset : 0.f;
        n[x] += weight, y[x] += weight * down, yy[x] += weight * down * down, z[x] += own,
            yz[x] += own * down;
      }
    }
    for (int i = first; i <= last; ++i) {
      if (cells[i].middle == 0) continue;
      PointMoments& m = cells[i].moments;
      for (int x = i * cell_; x < (i + 1) * cell_; ++x) {
        const double u = left + x, v = top, w = middle[x], sum_y = y[x] + n[x] * v, sum_z = z[x] + n[x] * w;
        m.weight += n[x], m.sum += Double3{n[x] * u, sum_y, sum_z};
        m.squares +=
            {n[x] * u * u, u * sum_y, u * sum_z, yy[x] + v * (y[x] + sum_y), yz[x] + w * y[x] + v * sum_z, 0};
      }
    }
  }

 private:
  // The median of the first value, the last, and one between them; 0 without any.
  float middle_of(int i) {
    const auto next = [&](int row, int column, int step) {
      for (; row >= 0 && row < cell_; row += step, column = step > 0 ? 0 : cell_ - 1) {
        for (; column >= 0 && column < cell_; column += step) {
          if (const float value = *at(i * cell_ + column, row); value > 0) return value;
        }
      }
      return 0.f;
    };
    const float a = next(0, 0, 1);
    if (a == 0) return 0;
    const float b = next(cell_ - 1, cell_ - 1, -1), between = next(cell_ / 2, cell_ / 2, 1),
                c = between > 0 ? between : a;
    return greater(lesser(a, b), lesser(greater(a, b), c));
  }

  int cell_, width_;
  std::vector<float> values_, middles_, limits_, sums_;
};

}  // namespace

Patches::Patches(const Frame& frame, Image<const int32_t> labels, const std::vector<Run>& runs, Bounds bounds,
                 float noise)
    : bounds_(bounds) {
  const int width = bounds.right - bounds.left + 1, height = bounds.bottom - bounds.top + 1;
  // Sensors blur and shift edges by a few pixels, so the rim is used only if there is nothing else.
  float typical = 0;
  std::vector<float> row;
  int rim = static_cast<int>(clamp(frame.camera.fx / 220, 2, 1000));
  for (;; rim /= 2) {
    int found = 0;
    for (auto run = runs.begin(); run != runs.end() && found < 30; ++run) {
      row.assign(run->end - run->begin, 0);
      read_run(frame, labels, *run, rim, row.data());
      for (const float value : row) {
        if (value > 0) ++found, typical = 1 / value;
      }
    }
    if (found >= 12 || rim == 0) break;
  }
  // Wide enough for the slopes' error to stay near 0.1, which adds under 1% to an area.
  const float noise_in_pixels = noise * typical * frame.camera.fx;
  cell = static_cast<int>(clamp(greater(3 * noise_in_pixels, frame.camera.fx / 150), 3,
                                lesser(kLargestCell, 3 + std::min(width, height) / 4.f)) +
                          0.5f);
  columns_ = ceil_div(width, cell), rows_ = ceil_div(height, cell);
  patches_.resize(static_cast<size_t>(columns_) * rows_);

  std::vector<Cell> cells(patches_.size());
  Band band(columns_, cell);
  vectorized([&] {
    for (auto run = runs.begin(); run != runs.end();) {
      const int j = (run->y - bounds.top) / cell, top = bounds.top + j * cell;
      int begin = bounds.right, last = bounds.left;
      for (band.clear(); run != runs.end() && run->y < top + cell; ++run) {
        read_run(frame, labels, *run, rim, band.at(run->begin - bounds.left, run->y - top));
        begin = std::min(begin, run->begin), last = std::max(last, run->end - 1);
      }
      band.sum((begin - bounds.left) / cell, (last - bounds.left) / cell, bounds.left, top,
               [&](float middle) { return continuity_limit(middle, 0.7f * cell, frame.camera.fx, noise); },
               &cells[j * columns_]);
    }
  });

  drop_strays(cells, std::max(width, height) / frame.camera.fx);

  for (int j = 0; j < rows_; ++j) {
    for (int i = 0; i < columns_; ++i) {
      const Cell& own = cells[j * columns_ + i];
      if (own.moments.weight == 0) continue;
      PointMoments window;
      for (int v = std::max(j - 1, 0); v <= std::min(j + 1, rows_ - 1); ++v) {
        for (int u = std::max(i - 1, 0); u <= std::min(i + 1, columns_ - 1); ++u) {
          const Cell& other = cells[v * columns_ + u];
          if (std::abs(other.middle - own.middle) <=
              continuity_limit(own.middle, cell, frame.camera.fx, noise))
            window.add(other.moments);
        }
      }
      const auto m = window.covariance();
      const double xx = m.xx + 0.02, yy = m.yy + 0.02, inverse = 1 / (xx * yy - m.xy * m.xy);
      const Float3 centre = own.moments.mean().as<float>();
      const float slope_x = static_cast<float>((yy * m.xz - m.xy * m.yz) * inverse),
                  slope_y = static_cast<float>((xx * m.yz - m.xy * m.xz) * inverse);
      const Pinhole c = frame.camera;
      const Float3 away{slope_x * c.fx, slope_y * c.fy,
                        centre.z - slope_x * (centre.x - c.cx) - slope_y * (centre.y - c.cy)};
      patches_[j * columns_ + i] = {centre.x, centre.y, centre.z, slope_x, slope_y, unit(away) * -1, 0};
    }
  }
  spread();
}

// Empty cells take the plane of the nearest measured one.
void Patches::spread() {
  std::vector<int> queue;
  for (int i = 0; i < columns_ * rows_; ++i) {
    if (patches_[i].remoteness == 0) queue.push_back(i);
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    const int at = queue[next], i = at % columns_, j = at / columns_;
    for (const int other : {i > 0 ? at - 1 : at, i + 1 < columns_ ? at + 1 : at, j > 0 ? at - columns_ : at,
                            j + 1 < rows_ ? at + columns_ : at}) {
      if (patches_[other].remoteness >= 0) continue;
      patches_[other] = patches_[at];
      ++patches_[other].remoteness;
      queue.push_back(other);
    }
  }
}

}  // namespace rgbdseg::measure
