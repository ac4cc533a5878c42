#include "grid/depth.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "grid/dispatch.hpp"
#include "grid/math.hpp"
#include "grid/select.hpp"

namespace rgbdseg {
namespace {

using Limits = std::numeric_limits<float>;

template <class T>
float scale_depth(Image<const T> raw, double metres_per_unit, Image<float> metres) {
  int32_t greatest = 0;  // positive floats are ordered as their bits are
  vectorized([=, &greatest] {
    int32_t most = 0;
    for (int i = 0, size = raw.size(); i < size; ++i) {
      // In double, so that integer millimetres give the nearest float, as a file in metres would hold.
      const float value = static_cast<float>(raw[i] * metres_per_unit);
      const bool valid = (value >= Limits::min()) & (value <= Limits::max());
      metres[i] = valid ? value : Limits::quiet_NaN();
      most = std::max(most, bit_cast<int32_t>(value) & -valid);
    }
    greatest = most;
  });
  return bit_cast<float>(greatest);
}

}  // namespace

float to_metres(Image<const float> raw, double metres_per_unit, Image<float> metres) {
  return scale_depth(raw, metres_per_unit, metres);
}

float to_metres(Image<const uint16_t> raw, double metres_per_unit, Image<float> metres) {
  return scale_depth(raw, metres_per_unit, metres);
}

float median_depth(Image<const float> depth) {
  constexpr size_t kEnough = 200;
  std::vector<float> sample;
  sample.reserve(4096);
  for (int step = (depth.size() / 3000) | 1;; step = (step / 8) | 1) {
    // A step that shares a factor with the width would visit only a few columns.
    while (std::gcd(step, depth.width) > 1) --step;
    sample.clear();
    for (int i = 0; i < depth.size(); i += step) {
      if (depth[i] > 0) sample.push_back(depth[i]);
    }
    if (sample.size() >= kEnough || step == 1) break;
  }
  if (sample.empty()) return Limits::quiet_NaN();
  float* const middle = sample.data() + sample.size() / 2;
  select_nth(sample.data(), middle, sample.data() + sample.size());
  return *middle;
}

}  // namespace rgbdseg
