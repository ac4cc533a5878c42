#include "game/depth_split.hpp"

#include <limits>

#include "grid/absorb.hpp"

namespace rgbdseg::game {
namespace {

constexpr int kMostLevels = 10, kMostIterations = 20, kLanes = 16, kBlock = 4096;

// The count, sum and sum of squares of `value - origin`, over the values up to `limit`.
struct Moments {
  Moments(const float* values, int size, float origin, float limit) {
    for (int first = 0; first < size; first += kBlock) {
      float lanes[3][kLanes] = {};
      const auto add = [&](int i, int l) {
        const float in = values[i] <= limit ? 1.f : 0.f, offset = in * (values[i] - origin);
        lanes[0][l] += in, lanes[1][l] += offset, lanes[2][l] += offset * offset;
      };
      const int last = std::min(size, first + kBlock);
      int i = first;
      for (; i + kLanes <= last; i += kLanes) {
        RGBDSEG_SIMD
        for (int l = 0; l < kLanes; ++l) add(i + l, l);
      }
      for (; i < last; ++i) add(i, 0);
      for (int l = 0; l < kLanes; ++l) count += lanes[0][l], sum += lanes[1][l], squares += lanes[2][l];
    }
  }
  double count = 0, sum = 0, squares = 0;
};

// In one dimension a 2-means split is a threshold. Returns those of the whole recursion, ascending.
std::vector<float> find_thresholds(float* values, int size, float variance, int min_size) {
  struct Part {
    float* values;
    int size, level;
  };
  std::vector<float> thresholds;
  std::vector<Part> open{{values, size, 0}};
  while (!open.empty()) {
    const Part part = open.back();
    open.pop_back();
    if (part.level == kMostLevels || part.size < 2 * std::max(min_size, 1)) continue;
    const float origin = part.values[0];
    const Moments all(part.values, part.size, origin, std::numeric_limits<float>::max());
    const double mean = all.sum / all.count;
    if (!(all.squares / all.count - mean * mean > variance)) continue;
    float threshold = static_cast<float>(origin + mean);
    for (int i = 0; i < kMostIterations; ++i) {
      const Moments near(part.values, part.size, origin, threshold);
      if (near.count == 0 || near.count == all.count) break;
      const double middle = (near.sum / near.count + (all.sum - near.sum) / (all.count - near.count)) / 2;
      const float moved = std::abs(std::exchange(threshold, static_cast<float>(origin + middle)) -
                                   static_cast<float>(origin + middle));
      if (square(moved) <= 1e-3f * variance) break;
    }
    int near = 0;
    for (int i = 0; i < part.size; ++i) {
      std::swap(part.values[i], part.values[near]);
      near += part.values[near] <= threshold;
    }
    if (near == 0 || near == part.size) continue;
    thresholds.push_back(threshold);
    open.push_back({part.values, near, part.level + 1});
    open.push_back({part.values + near, part.size - near, part.level + 1});
  }
  std::sort(thresholds.begin(), thresholds.end());
  return thresholds;
}

// Gives each slice of depth of each segment its own number. In a segment that is split, holes form one more.
void slice(Image<const float> depth, Image<const uint8_t> mask, float variance, int min_size,
           Image<int32_t> segments, int count, ThreadPool& pool) {
  Buffer<int32_t> starts(count + 2, 0);
  for (int i = 0; i < depth.size(); ++i) starts[segments[i] + 2] += depth[i] > 0;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Buffer<float> values(starts[count + 1]);
  for (int i = 0; i < depth.size(); ++i) {
    if (depth[i] > 0) values[starts[segments[i] + 1]++] = depth[i];
  }
  std::vector<std::vector<float>> thresholds(count);
  pool.for_ranges(count, std::max(1, count / 256), [&](int begin, int end) {
    for (int s = begin; s < end; ++s)
      thresholds[s] =
          find_thresholds(values.data() + starts[s], starts[s + 1] - starts[s], variance, min_size);
  });
  for (int s = 0, next = 0; s < count; ++s)
    starts[s] = next, next += static_cast<int>(thresholds[s].size()) + 2;
  pool.for_ranges(depth.size(), 1 << 14, [&](int begin, int end) {
    for (int i = begin, at = 0; i < end; ++i) {
      const std::vector<float>& cuts = thresholds[segments[i]];
      const int size = static_cast<int>(cuts.size());
      // The last pixel's slice is nearly always right.
      for (at = std::min(at, size); at > 0 && depth[i] <= cuts[at - 1];) --at;
      while (at < size && depth[i] > cuts[at]) ++at;
      segments[i] = mask[i] ? starts[segments[i]] + (depth[i] > 0 || size == 0 ? at : size + 1) : -1;
    }
  });
}

}  // namespace

int split_by_depth(const Frame& frame, Image<const uint8_t> mask, float variance, int min_size, int most,
                   Image<int32_t> segments, int count, ThreadPool& pool) {
  slice(frame.depth, mask, variance, min_size, segments, count, pool);
  count = number_pieces(segments);
  pool.poll();
  Buffer<int32_t> sizes(count, 0), by_size(count);
  for (int i = 0; i < segments.size(); ++i) sizes[segments[i]] += mask[i] != 0;
  std::iota(by_size.begin(), by_size.end(), 0);
  const int kept = std::min(most, count);
  std::partial_sort(by_size.begin(), by_size.begin() + kept, by_size.end(),
                    [&](int a, int b) { return std::pair(sizes[a], b) > std::pair(sizes[b], a); });
  Buffer<uint8_t> large(count, 0);
  for (int i = 0; i < kept; ++i) large[by_size[i]] = i == 0 || sizes[by_size[i]] >= std::max(min_size, 1);

  // A millimetre counts as much as a level of colour. Masked pixels flood last, and so reach islands.
  const auto distance = [&](int x, int y, bool down) {
    const int i = y * segments.width + x, j = i + (down ? segments.width : 1);
    const Rgb p = frame.color[i], q = frame.color[j];
    const float drop = lesser(greater(1000 * std::abs(frame.depth[i] - frame.depth[j]), 0), 1e6f);
    return mask[i] && mask[j] ? drop + std::abs(p.r - q.r) + std::abs(p.g - q.g) + std::abs(p.b - q.b) : 1e9f;
  };
  count = absorb_small(segments, std::move(large), distance, pool);
  return static_cast<int>(number_within_mask(segments, count, mask).size());
}

}  // namespace rgbdseg::game
