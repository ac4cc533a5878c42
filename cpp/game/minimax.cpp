#include "game/minimax.hpp"

#include <limits>
#include <queue>
#include <tuple>

#include "grid/math.hpp"

namespace rgbdseg::game {
namespace {

constexpr float kJump = 0.015f;  // of the depth; a Kinect's steps are smaller up to 5 m

// One pass of the box filter, over values `step` apart. NaN is never on the same surface.
void smooth_run(const float* values, int count, int step, int first_tap, int last_tap, float* sums,
                float* weights, float* out) {
  std::fill_n(sums, count, 0.f);
  std::fill_n(weights, count, 0.f);
  const float *before = values - (first_tap < 0 ? step : 0), *after = values + (last_tap > 0 ? step : 0);
  RGBDSEG_SIMD
  for (int x = 0; x < count; ++x) {
    const float own = values[x], left = before[x], right = after[x];
    out[x] = own > 0 ? own : left > 0 ? left : right;
  }
  for (int tap = first_tap; tap <= last_tap; ++tap) {
    const float* other = values + static_cast<ptrdiff_t>(tap) * step;
    RGBDSEG_SIMD
    for (int x = 0; x < count; ++x) {
      const float gap = other[x] - out[x];
      const bool same = std::abs(gap) <= kJump * out[x];
      sums[x] += same ? gap : 0.f, weights[x] += same ? 1.f : 0.f;
    }
  }
  RGBDSEG_SIMD
  for (int x = 0; x < count; ++x) out[x] += sums[x] / greater(weights[x], 1);
}

}  // namespace

void smooth_depth(Image<const float> depth, Image<const uint8_t> mask, int radius, Image<float> smoothed,
                  ThreadPool& pool) {
  constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
  const int width = depth.width, height = depth.height;
  const Raster<float> across(width, height);
  pool.for_ranges(height, 16, [&](int begin, int end) {
    const Buffer<float> padded(width + 2 * radius, kMissing), sums(width), weights(width);
    for (int y = begin; y < end; ++y) {
      std::copy_n(depth.row(y), width, &padded[radius]);
      smooth_run(&padded[radius], width, 1, -radius, radius, sums.data(), weights.data(), across.row(y));
    }
  });
  pool.for_ranges(height, 16, [&](int begin, int end) {
    const Buffer<float> sums(width), weights(width);
    for (int y = begin; y < end; ++y) {
      float* row = smoothed.row(y);
      smooth_run(across.row(y), width, width, -std::min(radius, y), std::min(radius, height - 1 - y),
                 sums.data(), weights.data(), row);
      const uint8_t* inside = mask.row(y);
      for (int x = 0; x < width; ++x) row[x] = inside[x] ? row[x] : kMissing;
    }
  });
}

Buffer<uint16_t> drop_keys(Image<const float> depth, ThreadPool& pool) {
  return step_keys(depth.width, depth.height, pool, [=](int i, int j) {
    const int key = bit_cast<int32_t>(std::abs(depth[i] - depth[j])) >> 15;
    return static_cast<uint16_t>((depth[i] > 0) & (depth[j] > 0) ? key : kNoStep);
  });
}

Path minimax_path(const Buffer<uint16_t>& keys, int width, int from, int to, ThreadPool& pool) {
  const int size = static_cast<int>(keys.size() / 2);
  // The largest step so far, as key and number; then the length, which keeps paths from wandering.
  using Visit = std::tuple<int64_t, int32_t, int32_t, int32_t>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
  Buffer<int32_t> came_from(size, -1);
  queue.emplace(-1, 0, from, from);
  for (int visited = 0; !queue.empty(); ++visited) {
    if (visited % 4096 == 0) pool.poll();
    const auto [largest, length, pixel, previous] = queue.top();
    queue.pop();
    if (came_from[pixel] >= 0) continue;
    came_from[pixel] = previous;
    if (pixel == to) {
      Path path{{to}, largest < 0 ? kSamePixel : static_cast<int32_t>(largest & 0xffffffff)};
      while (path.pixels.back() != from) path.pixels.push_back(came_from[path.pixels.back()]);
      std::reverse(path.pixels.begin(), path.pixels.end());
      return path;
    }
    for (const int step : {2 * pixel, 2 * pixel + 1, 2 * (pixel - 1), 2 * (pixel - width) + 1}) {
      if (step < 0 || keys[step] == kNoStep) continue;
      const int next = step_start(step) + step_end(step, width) - pixel;
      if (came_from[next] < 0)
        queue.emplace(std::max(largest, int64_t{keys[step]} << 32 | step), length + 1, next, pixel);
    }
  }
  return {{}, kUnreachable};
}

}  // namespace rgbdseg::game
