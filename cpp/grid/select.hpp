// Order statistics without branches, which on image data would be coin tosses.
#pragma once

#include <algorithm>
#include <cstddef>

namespace rgbdseg {

// As std::nth_element, for numbers without NaN.
inline void select_nth(float* first, float* nth, float* last) {
  const auto move_to_front = [&](const auto& belongs) {
    float* next = first;
    for (float* at = first; at < last; ++at) {
      const float value = *at;
      *at = *next, *next = value;
      next += belongs(value);
    }
    return next;
  };
  // The library finishes, and so bounds the time that unlucky pivots can take.
  for (int round = 0; round < 16 && last - first > 16; ++round) {
    const ptrdiff_t quarter = (last - first) / 4;
    const float a = first[quarter], b = first[2 * quarter], c = first[3 * quarter];
    const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    float* const split = move_to_front([=](float value) { return value < pivot; });
    if (nth < split) {
      last = split;
      continue;
    }
    first = split > first ? split : move_to_front([=](float value) { return value == pivot; });
    if (nth < first) return;
  }
  std::nth_element(first, nth, last);
}

}  // namespace rgbdseg
