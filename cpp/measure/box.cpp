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

constexpr int kLanes = 8;

// The least and greatest of every eighth value, from each of eight starts.
struct Extremes {
  template <class Value>
  Extremes(int size, const Value& value) {
    for (int l = 0; l < kLanes; ++l) low[l] = high[l] = value(std::max(size - 1 - l, 0));
    for (int first = 0; first + kLanes <= size; first += kLanes) {
      RGBDSEG_SIMD
      for (int l = 0; l < kLanes; ++l)
        low[l] = lesser(low[l], value(first + l)), high[l] = greater(high[l], value(first + l));
    }
  }
  float low[kLanes], high[kLanes];
};

// The range of the points along one direction.
float trimmed_range(const Values& u, const Values& v, float cosine, float sine) {
  const Extremes extremes(static_cast<int>(u.size()),
                          [&, us = u.data(), vs = v.data()](int i) { return us[i] * cosine + vs[i] * sine; });
  // Each lane holds an eighth of the points, so the mean of their extremes sheds lone outliers.
  float sum = 0;
  for (int l = 0; l < kLanes; ++l) sum += extremes.high[l] - extremes.low[l];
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

// The points sorted into strips two pixels wide, by their place along one axis.
struct Strips {
  Strips(const Values& places, float pixel) : of_point(places.size()) {
    const int size = static_cast<int>(places.size());
    const float* place = places.data();
    const Extremes extremes(size, [=](int i) { return place[i]; });
    float low = extremes.low[0], high = extremes.high[0];
    for (int l = 0; l < kLanes; ++l)
      low = lesser(low, extremes.low[l]), high = greater(high, extremes.high[l]);
    count = static_cast<int>(clamp((high - low) / (2 * pixel), 1, 200));
    const float scale = count / (high - low + 1e-12f), last = count - 1.f;
    int32_t* strip = of_point.data();
    RGBDSEG_SIMD
    for (int i = 0; i < size; ++i) strip[i] = static_cast<int>(clamp((place[i] - low) * scale, 0, last));
  }
  std::vector<int32_t> of_point;
  int count;
};

// Both ends along `values`. Thin strips across them each reach a straight edge to within its raggedness.
Ends find_ends(const Values& values, const Strips& across, float pixel) {
  const int strips = across.count;
  Values lows(strips, 1e30f), highs(strips, 1e30f);
  for (size_t i = 0; i < values.size(); ++i) {
    const int strip = across.of_point[i];
    // Rarely true, and so cheaper than a store each time.
    if (values[i] < lows[strip]) lows[strip] = values[i];
    if (-values[i] < highs[strip]) highs[strip] = -values[i];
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
  const Strips strips[] = {{values[0], pixel}, {values[1], pixel}, {values[2], pixel}};
  for (int axis = 0; axis < 3; ++axis) {
    // A face that lies along the strips falls into only a few, so they are laid both ways. The longer
    // way is trusted unless the other finds more than raggedness explains.
    const Strips &p = strips[(axis + 1) % 3], &q = strips[(axis + 2) % 3];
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
