// Branch-free scalar helpers that vectorise, and round alike on every platform.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

namespace rgbdseg {

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// By value, unlike std::min and std::max, whose references stop loops from vectorising.
// A NaN in `a` gives `b`.
inline float lesser(float a, float b) { return a < b ? a : b; }
inline float greater(float a, float b) { return a > b ? a : b; }
inline float clamp(float x, float low, float high) { return lesser(greater(x, low), high); }
inline float square(float x) { return x * x; }

// exp(x) to about 3e-7, for x within ±80.
inline float fast_exp(float x) {
  x = clamp(x, -80.f, 80.f);
  const int octave = static_cast<int>(x * 1.44269504f + 127.5f);
  const float whole = static_cast<float>(octave - 127);
  const float r = (x - whole * 0.693359375f) + whole * 2.12194440e-4f;
  const float series =
      1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
  return series * bit_cast<float>(octave << 23);
}

inline float probability(float logit) { return 1 / (1 + fast_exp(-logit)); }

// log2(x) for positive x: exact at powers of two and straight between them.
inline float rough_log2(float x) { return static_cast<float>(bit_cast<int32_t>(x) - (127 << 23)) * 0x1p-23f; }

}  // namespace rgbdseg
