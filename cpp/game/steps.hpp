// The steps of the 4-connected pixel graph. Step 2i leads right from pixel i, and 2i + 1 down.
#pragma once

#include "grid/buffer.hpp"
#include "grid/thread_pool.hpp"

namespace rgbdseg::game {

constexpr uint16_t kNoStep = 0xffff;

inline int step_start(int step) { return step >> 1; }
inline int step_end(int step, int width) { return (step >> 1) + 1 + (-(step & 1) & (width - 1)); }

// Keys of all steps, from key(pixel, neighbour).
template <class Key>
Buffer<uint16_t> step_keys(int width, int height, ThreadPool& pool, const Key& key) {
  Buffer<uint16_t> keys(2 * static_cast<size_t>(width) * height);
  pool.for_ranges(height, 16, [&, out = keys.data()](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const int first = y * width, last = first + width - 1, down = y + 1 < height ? width : 0;
      const int lowest_down = down ? 0 : kNoStep;
      RGBDSEG_SIMD
      for (int i = first; i < last; ++i)
        out[2 * i] = key(i, i + 1), out[2 * i + 1] = key(i, i + down) | lowest_down;
      out[2 * last] = kNoStep, out[2 * last + 1] = key(last, last + down) | lowest_down;
    }
  });
  return keys;
}

}  // namespace rgbdseg::game
