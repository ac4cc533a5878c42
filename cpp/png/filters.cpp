#include "png/filters.hpp"

#include <algorithm>
#include <vector>

#include "grid/dispatch.hpp"

namespace rgbdseg::png {
namespace {

enum Filter { kNone, kSub, kUp, kAverage, kPaeth };

// Of the three, the nearest to left + up - corner. Sorting the first two leaves one threshold to compute.
int paeth(int left, int up, int corner) {
  const int low = std::min(left, up), high = left + up - low, threshold = 3 * corner - up - left;
  // By masks, since compilers turn a condition into a branch that noise makes unpredictable.
  const auto choose = [](bool first, int a, int b) { return b ^ ((a ^ b) & -static_cast<int>(first)); };
  return choose(threshold <= low, high, choose(high <= threshold, low, corner));
}

// A byte depends on the one to its left, so that stays in a register.
template <int kBytes, class Predict>
void add_prediction(const uint8_t* in, const uint8_t* above, uint8_t* out, int size, Predict predict) {
  int left[kBytes] = {}, corner[kBytes] = {};
  for (int x = 0; x < size; x += kBytes) {
    RGBDSEG_UNROLL
    for (int i = 0; i < kBytes; ++i) {
      const int up = above[x + i];
      left[i] = (in[x + i] + predict(left[i], up, corner[i])) & 255, corner[i] = up;
      out[x + i] = static_cast<uint8_t>(left[i]);
    }
  }
}

template <int kBytes>
bool unfilter_rows(Image<const uint8_t> filtered, Image<uint8_t> pixels) {
  const int size = pixels.width;
  const std::vector<uint8_t> zeros(size, 0);
  for (int y = 0; y < pixels.height; ++y) {
    const uint8_t *in = filtered.row(y) + 1, *above = y ? pixels.row(y - 1) : zeros.data();
    uint8_t* out = pixels.row(y);
    switch (filtered(0, y)) {
      case kNone:
        std::copy_n(in, size, out);
        break;
      case kSub:
        add_prediction<kBytes>(in, above, out, size, [](int left, int, int) { return left; });
        break;
      case kUp:
        std::transform(in, in + size, above, out,
                       [](int value, int up) { return static_cast<uint8_t>(value + up); });
        break;
      case kAverage:
        add_prediction<kBytes>(in, above, out, size, [](int left, int up, int) { return (left + up) >> 1; });
        break;
      case kPaeth:
        add_prediction<kBytes>(in, above, out, size,
                               [](int left, int up, int corner) { return paeth(left, up, corner); });
        break;
      default:
        return false;
    }
  }
  return true;
}

}  // namespace

bool unfilter(Image<const uint8_t> filtered, int pixel_bytes, Image<uint8_t> pixels) {
  return pixel_bytes == 2 ? unfilter_rows<2>(filtered, pixels) : unfilter_rows<3>(filtered, pixels);
}

}  // namespace rgbdseg::png
