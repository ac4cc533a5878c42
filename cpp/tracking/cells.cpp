#include "tracking/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "grid/dispatch.hpp"
#include "grid/math.hpp"

namespace rgbdseg::tracking {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr double kCells = 128 * 96;

inline float largest(float a, float b, float c) {
  return greater(std::abs(c), greater(std::abs(b), std::abs(a)));
}

float median(std::vector<float>& values, float otherwise) {
  if (values.size() < 8) return otherwise;
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

Grid::Grid(int image_width, int image_height)
    : width(image_width),
      height(image_height),
      side(std::max(3, static_cast<int>(std::lround(std::sqrt(1.0 * width * height / kCells))))),
      window{0, 0, ceil_div(width, side) + 2, ceil_div(height, side) + 2} {}

int Grid::middle(int cell, int extent) const { return std::min((cell - 1) * side + side / 2, extent - 1); }

Cells::Cells(Window window) : window_(window), values_(size_t{kPlanes} * window.size(), kUnknown) {}

Cells Cells::cropped(Window part) const {
  Cells result(part);
  for (int plane = 0; plane < kPlanes; ++plane) {
    for (int y = 0; y < part.height; ++y)
      std::copy_n((*this)[plane] + (part.top + y) * window_.width + part.left, part.width,
                  result[plane] + y * part.width);
  }
  return result;
}

void Cells::copy_cell(const Cells& source, int cell) {
  for (int plane = 0; plane < kPlanes; ++plane) (*this)[plane][cell] = source[plane][cell];
}

void Cells::sample(const Grid& grid, Image<const Rgb> color, Image<const float> depth,
                   Image<const int32_t> labels) {
  // Four pixels, no two in a row or column, so that a shift of the image changes their mean by degrees.
  const int side = grid.side, last = grid.width - 1;
  const int across[] = {3 * side / 8, 7 * side / 8, side / 8, 5 * side / 8};
  for (int row = 1; row + 1 < window_.height; ++row) {
    int starts[4];
    for (int k = 0; k < 4; ++k)
      starts[k] = std::min((row - 1) * side + (2 * k + 1) * side / 8, grid.height - 1) * grid.width;
    float* out = values_.data() + row * window_.width;
    for (int column = 1, size = window_.size(); column + 1 < window_.width; ++column) {
      int red = 0, green = 0, blue = 0, inside = 1, measured = 0;
      float sum = 0;
      RGBDSEG_UNROLL
      for (int k = 0; k < 4; ++k) {
        const int i = starts[k] + std::min((column - 1) * side + across[k], last);
        red += color[i].r, green += color[i].g, blue += color[i].b, inside &= labels[i] != 0;
        sum += greater(depth[i], 0), measured += depth[i] > 0;
      }
      const float scale = inside ? 0.25f : kUnknown;
      out[kRed * size + column] = red * scale, out[kGreen * size + column] = green * scale;
      out[kBlue * size + column] = blue * scale, out[kDepth * size + column] = 4 * scale * sum / measured;
    }
  }
}

void Cells::finish(std::array<float, 3> gain) {
  Cells& cells = *this;
  const int width = window_.width, size = window_.size();
  float *r = cells[kRed], *g = cells[kGreen], *b = cells[kBlue], *z = cells[kDepth];
  float *nearest = cells[kNear], *farthest = cells[kFar], *spread = cells[kSpread];
  float *slope_x = cells[kSlopeX], *slope_y = cells[kSlopeY];
  vectorized([=] {
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) r[i] *= gain[0], g[i] *= gain[1], b[i] *= gain[2];
    RGBDSEG_SIMD
    for (int i = width + 1; i < size - width - 1; ++i) {
      const auto differs = [=](int j) { return largest(r[j] - r[i], g[j] - g[i], b[j] - b[i]); };
      const auto slope = [=](int step) {
        const float low = r[i - step] + g[i - step] + b[i - step],
                    high = r[i + step] + g[i + step] + b[i + step];
        return contrast(low, high);
      };
      const auto around = [=](auto pick) {
        const auto in_row = [=](float known, int j) {
          return pick(pick(pick(known, z[j - 1]), z[j]), z[j + 1]);
        };
        return in_row(in_row(in_row(z[i], i - width), i), i + width);
      };
      nearest[i] = around([](float known, float value) { return lesser(value, known); });
      farthest[i] = around([](float known, float value) { return greater(value, known); });
      spread[i] =
          greater(differs(i - 1),
                  greater(differs(i + 1), greater(differs(i - width), greater(differs(i + width), 0))));
      slope_x[i] = slope(1), slope_y[i] = slope(width);
    }
  });
}

Noise estimate_noise(const Cells& before, const Cells& now) {
  const int size = before.window().size(), step = (size / 300) | 1;
  std::vector<int> alike;  // cells that show the same surface, as far as depth tells
  std::vector<float> values, depths;
  for (int i = 0; i < size; i += step) {
    const float depth = before[Cells::kDepth][i], change = std::abs(now[Cells::kDepth][i] / depth - 1);
    if (change > 0.06f || std::isnan(before[Cells::kRed][i] + now[Cells::kRed][i])) continue;
    alike.push_back(i);
    if (change >= 0) values.push_back(change), depths.push_back(depth);
  }
  // The limits keep a real change of most of the view from passing for noise.
  Noise noise;
  noise.depth = std::min(median(values, 0), 0.012f), noise.usual_depth = median(depths, 1);
  for (int c = 0; c < 3; ++c) {
    values.clear();
    for (const int i : alike) values.push_back((before[c][i] + 1) / (now[c][i] + 1));
    noise.gain[c] = std::clamp(median(values, 1), 0.5f, 2.f);
  }
  values.clear();
  for (const int i : alike) {
    const auto change = [&](int c) { return now[c][i] * noise.gain[c] - before[c][i]; };
    values.push_back(largest(change(0), change(1), change(2)));
  }
  noise.color = std::min(median(values, 0), 8.f);
  return noise;
}

void compare(const Cells& before, const Cells& now, const Noise& noise, std::vector<Change>& changes) {
  const Window window = before.window();
  const int old_size = window.size(), new_size = now.window().size();
  const float color_noise = 7 + 3 * noise.color, depth_noise = 0.004f + 4 * noise.depth;
  const float per_depth = 1 / noise.usual_depth;
  changes.resize(old_size);
  for (int y = 0; y < window.height; ++y) {
    const float* was = before[0] + y * window.width;
    const float* is = now[0] + (window.top + y) * now.window().width + window.left;
    Change* out = changes.data() + y * window.width;
    vectorized([=] {
      RGBDSEG_SIMD
      for (int x = 0; x < window.width; ++x) {
        const auto old = [=](int plane) { return was[plane * old_size + x]; };
        const float r = is[x], g = is[new_size + x], b = is[2 * new_size + x], z = is[3 * new_size + x];
        const float light = old(0) + old(1) + old(2), shade = (r + g + b + 1) / (light + 1);
        const float leeway = color_noise + 0.4f * old(Cells::kSpread) + 0.02f * light;
        const bool same = largest(r - old(0), g - old(1), b - old(2)) < leeway;
        const bool shaded =
            (largest(r - shade * old(0), g - shade * old(1), b - shade * old(2)) < 0.7f * leeway) &
            (shade > 0.35f) & (shade < 2.8f);
        const float depth = old(Cells::kDepth), slack = depth * depth_noise * greater(depth * per_depth, 1);
        const bool nearer = z<old(Cells::kNear) - slack, farther = z> old(Cells::kFar) + slack;
        const bool far_nearer = z < 0.9f * old(Cells::kNear) - slack;
        const auto code = [](Change change) { return static_cast<int>(change); };
        int change = shaded & !farther ? code(Change::shaded) : code(Change::altered);
        change = nearer ? code(Change::covered) : change;
        const bool in_shadow = shaded & (shade > 0.45f) & (shade < 1.15f);
        change = z + depth > 0 ? change : in_shadow ? code(Change::shaded) : code(Change::obscured);
        change =
            same & !far_nearer ? (nearer | farther ? code(Change::drifted) : code(Change::none)) : change;
        out[x] = static_cast<Change>(r >= 0 ? change : code(Change::masked));
      }
    });
  }
}

float Edges::share_kept(float prior) const {
  return std::min((kept[0] + prior) / (seen[0] + prior), (kept[1] + prior) / (seen[1] + prior));
}

Edges count_edges(const Cells& before, const Cells& now, const Noise& noise,
                  const std::vector<Change>& changes, const std::vector<uint8_t>& chosen, Spared spared) {
  const Window window = before.window();
  const Change second = spared >= Spared::obscured ? Change::obscured : Change::covered;
  const Change third = spared == Spared::obscured_and_shaded ? Change::shaded : Change::covered;
  const float least = 0.06f + 0.01f * noise.color;
  Edges edges;
  for (int axis = 0; axis < 2; ++axis) {
    const int step = axis ? window.width : 1;
    for (int y = 1; y + 1 < window.height; ++y) {
      const float* was = before[Cells::kSlopeX + axis] + y * window.width;
      const float* is = now[Cells::kSlopeX + axis] + (window.top + y) * now.window().width + window.left;
      const Change* change = changes.data() + y * window.width;
      const uint8_t* counts = chosen.data() + y * window.width;
      vectorized([=, &edges] {
        const auto open = [=](int x) {
          return (change[x] != Change::covered) & (change[x] != second) & (change[x] != third);
        };
        int seen = 0, kept = 0;
        for (int x = 1; x < window.width - 1; ++x) {
          const float strength = std::abs(was[x]), error = std::abs(is[x] - was[x]);
          const int edge = (counts[x] != 0) & (strength > least) & (error >= 0) & open(x) & open(x - step) &
                           open(x + step);
          // A shadow weakens the edges of dark things.
          const float leeway = change[x] == Change::shaded ? 0.7f : 0.4f;
          seen += edge, kept += edge & (error < leeway * strength) & (change[x] != Change::altered);
        }
        edges.seen[axis] += seen, edges.kept[axis] += kept;
      });
    }
  }
  return edges;
}

}  // namespace rgbdseg::tracking
