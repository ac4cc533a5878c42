#include "measure/box.hpp"

#include <algorithm>

#include "grid/dispatch.hpp"
#include "grid/math.hpp"

namespace rgbdseg::measure {
namespace {

constexpr float kQuarterTurn = 1.5707963f, kRagged = 2.5f;
constexpr size_t kTurningPoints = 600;

using Values = std::vector<float>;

Values along(const std::vector<Float3>& points, Float3 axis, size_t step = 1) {
  Values values(points.size() / step);
  for (size_t i = 0; i < values.size(); ++i) values[i] = dot(points[i * step], axis);
  return values;
}

float quantile(Values values, float share) {
  const auto at = values.begin() + static_cast<size_t>(share * (values.size() - 1) + 0.5f);
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// The range of the points along one direction.
float trimmed_range(const Values& u, const Values& v, float cosine, float sine) {
  constexpr int kLanes = 8;
  float low[kLanes], high[kLanes];
  std::fill_n(low, kLanes, u[0] * cosine + v[0] * sine);
  std::copy_n(low, kLanes, high);
  for (size_t first = 0; first + kLanes <= u.size(); first += kLanes) {
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) {
      const float value = u[first + l] * cosine + v[first + l] * sine;
      low[l] = lesser(low[l], value), high[l] = greater(high[l], value);
    }
  }
  // Each lane holds an eighth of the points, so the mean of their extremes sheds lone outliers.
  float sum = 0;
  for (int l = 0; l < kLanes; ++l) sum += high[l] - low[l];
  return sum / kLanes;
}

// The turn about the third axis that gives the least perimeter, which unlike area does not
// favour the diagonal of two visible walls.
float best_turn(const Values& u, const Values& v) {
  float best = 0;
  for (const float step : {kQuarterTurn / 18, kQuarterTurn / 180}) {
    const float around = best;
    float least = 1e30f;
    for (int i = -9; i <= 9; ++i) {
      const float turn = around + i * step, c = std::cos(turn), s = std::sin(turn);
      const float perimeter = trimmed_range(u, v, c, s) + trimmed_range(u, v, -s, c);
      if (perimeter < least) least = perimeter, best = turn;
    }
  }
  return best;
}

struct Ends {
  float low, high;
  int strips;
};

// Both ends along `values`. Thin strips across them each reach a straight edge to within its raggedness.
Ends find_ends(const Values& values, const Values& across, float pixel) {
  const auto [first, last] = std::minmax_element(across.begin(), across.end());
  const int strips = static_cast<int>(clamp((*last - *first) / (2 * pixel), 1, 200));
  const float scale = strips / (*last - *first + 1e-12f), origin = *first;
  Values lows(strips, 1e30f), highs(strips, 1e30f);
  for (size_t i = 0; i < values.size(); ++i) {
    const int strip = static_cast<int>(clamp((across[i] - origin) * scale, 0, strips - 1.f));
    lows[strip] = lesser(lows[strip], values[i]), highs[strip] = lesser(highs[strip], -values[i]);
  }
  const auto end = [&](Values& ends) {
    ends.erase(std::remove(ends.begin(), ends.end(), 1e30f), ends.end());
    if (ends.empty()) return 0.f;
    const float extreme = quantile(ends, 0.04f);
    ends.erase(std::remove_if(ends.begin(), ends.end(),
                              [&](float value) { return value > extreme + 2 * kRagged * pixel; }),
               ends.end());
    // Few strips reach the end of a round or pointed thing, and then it is no straight edge.
    const float straightness = clamp(2.5f * ends.size() / strips - 0.9f, 0, 1);
    return extreme + straightness * (quantile(ends, 0.55f) - extreme);
  };
  const float low = end(lows), high = -end(highs);
  return {lesser(low, (low + high) / 2), greater(high, (low + high) / 2), strips};
}

}  // namespace

Box fit_box(const std::vector<Float3>& points, Float3 up, float pixel) {
  const Float3 v = unit(cross(up, std::abs(up.x) < 0.9f ? Float3{1, 0, 0} : Float3{0, 1, 0})),
               u = cross(v, up);
  const size_t step = std::max<size_t>(points.size() / kTurningPoints, 1);
  const float turn = best_turn(along(points, u, step), along(points, v, step));
  Box box{{u * std::cos(turn) + v * std::sin(turn), v * std::cos(turn) - u * std::sin(turn), up}};
  const Values values[] = {along(points, box.axes[0]), along(points, box.axes[1]), along(points, up)};
  for (int axis = 0; axis < 3; ++axis) {
    // A face that lies along the strips falls into only a few, so they are laid both ways. The longer
    // way is trusted unless the other finds more than raggedness explains.
    const Values &p = values[(axis + 1) % 3], &q = values[(axis + 2) % 3];
    auto ends = find_ends(values[axis], p, pixel), other = find_ends(values[axis], q, pixel);
    if (other.strips > ends.strips) std::swap(ends, other);
    box.low[axis] = other.low < ends.low - kRagged * pixel ? other.low : ends.low;
    box.high[axis] = other.high > ends.high + kRagged * pixel ? other.high : ends.high;
  }
  return box;
}

Float3 commonest_direction(const std::vector<Float3>& normals) {
  const size_t step = normals.size() / 200 + 1;
  const auto gather = [&](Float3 around) {
    Float3 sum;
    for (size_t i = 0; i < normals.size(); i += step) sum += normals[i] * (dot(normals[i], around) > 0.95f);
    return sum;
  };
  Float3 best;
  for (size_t i = 0; i < normals.size(); i += normals.size() / 16 + 1) {
    const Float3 sum = gather(normals[i]);
    if (dot(sum, sum) > dot(best, best)) best = sum;
  }
  return length(best) > 0 ? unit(gather(unit(gather(unit(best))))) : Float3{0, 0, -1};
}

}  // namespace rgbdseg::measure
