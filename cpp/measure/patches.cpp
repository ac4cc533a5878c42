#include "measure/patches.hpp"

#include <algorithm>

#include "geometry/normals.hpp"
#include "grid/math.hpp"

namespace rgbdseg::measure {
namespace {

constexpr int kLargestCell = 32;

struct Cell {
  float middle = 0;      // the median inverse depth, or 0 without any
  PointMoments moments;  // of (x, y, inverse depth)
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

}  // namespace

float Patch::at(float column, float row, float reach) const {
  const float change = slope_x * clamp(column - x, -reach, reach) + slope_y * clamp(row - y, -reach, reach);
  return inverse_depth + clamp(change, -0.3f * inverse_depth, 0.3f * inverse_depth);
}

Patches::Patches(const Frame& frame, Image<const int32_t> labels, int id, Bounds bounds, float noise)
    : bounds_(bounds) {
  const int width = bounds.right - bounds.left + 1, height = bounds.bottom - bounds.top + 1;
  // Sensors blur and shift edges by a few pixels, so the rim is used only if there is nothing else.
  int rim = std::max(2, static_cast<int>(frame.camera.fx / 220));
  const auto usable = [&](int x, int y) {
    return labels(x, y) == id && frame.depth(x, y) > 0 && labels(std::max(x - rim, 0), y) == id &&
           labels(std::min(x + rim, labels.width - 1), y) == id && labels(x, std::max(y - rim, 0)) == id &&
           labels(x, std::min(y + rim, labels.height - 1)) == id;
  };
  float typical = 0;
  for (;; rim /= 2) {
    int found = 0;
    for (int y = bounds.top; y <= bounds.bottom && found < 30; ++y) {
      for (int x = bounds.left; x <= bounds.right; ++x) {
        if (usable(x, y)) ++found, typical = frame.depth(x, y);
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
  std::vector<Float3> samples;
  for (int j = 0; j < rows_; ++j) {
    for (int i = 0; i < columns_; ++i) {
      samples.clear();
      for (int y = j * cell; y < std::min(height, (j + 1) * cell); ++y) {
        for (int x = i * cell; x < std::min(width, (i + 1) * cell); ++x) {
          const int column = bounds.left + x, row = bounds.top + y;
          if (usable(column, row))
            samples.push_back(
                {static_cast<float>(column), static_cast<float>(row), 1 / frame.depth(column, row)});
        }
      }
      if (samples.empty()) continue;
      const float a = samples.front().z, b = samples[samples.size() / 2].z, c = samples.back().z;
      Cell& own = cells[j * columns_ + i];
      own.middle = greater(lesser(a, b), lesser(greater(a, b), c));
      const float limit = continuity_limit(own.middle, 0.7f * cell, frame.camera.fx, noise);
      for (const Float3 sample : samples) {
        if (std::abs(sample.z - own.middle) <= limit) own.moments.add(sample, 1);
      }
    }
  }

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
      patches_[j * columns_ + i] = {centre.x,
                                    centre.y,
                                    centre.z,
                                    static_cast<float>((yy * m.xz - m.xy * m.yz) * inverse),
                                    static_cast<float>((xx * m.yz - m.xy * m.xz) * inverse),
                                    0};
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
