#include "game/depth_split.hpp"

#include <limits>

#include "game/runs.hpp"
#include "grid/absorb.hpp"
#include "grid/components.hpp"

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

// Numbers the slices of depth within one segment. If it is split, its holes form one more.
void slice(ArrayView<const Run> runs, Image<const float> depth, float variance, int min_size,
           Image<uint16_t> slices) {
  int size = 0;
  for (const Run& run : runs) size += run.end - run.begin;
  if (size < 2) return;
  const Buffer<float> all(size), known(size);
  float* next = all.data();
  for (const Run& run : runs)
    next = std::copy(depth.row(run.y) + run.begin, depth.row(run.y) + run.end, next);
  int count = 0;
  for (const float z : all) known[count] = z, count += z > 0;
  const std::vector<float> cuts = find_thresholds(known.data(), count, variance, min_size);
  if (cuts.empty()) return;

  float* numbers = known.data();
  for (int first = 0; first < size; first += kBlock) {
    const int last = std::min(size, first + kBlock);
    const float* z = all.data();
    RGBDSEG_SIMD
    for (int i = first; i < last; ++i) numbers[i] = z[i] > 0 ? 1.f : 0.f;
    for (const float cut : cuts) {
      RGBDSEG_SIMD
      for (int i = first; i < last; ++i) numbers[i] += z[i] > cut ? 1.f : 0.f;
    }
  }
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end; ++x) slices(x, run.y) = static_cast<uint16_t>(*numbers++);
  }
}

// Numbers the 4-connected pieces of the slices.
int number_pieces(Image<const int32_t> segments, Image<const uint16_t> slices, Image<int32_t> pieces,
                  ThreadPool& pool) {
  const int width = pieces.width;
  const auto same = [=](int i, int j) { return (segments[i] == segments[j]) & (slices[i] == slices[j]); };
  const auto joined_left = [=](int y) {
    return [=, first = y * width](int x) { return same(first + x, first + x - 1); };
  };
  const auto join_up = [=](int y, const Sieve& sieve, const auto& join) {
    const auto up = [=, first = y * width](int x) { return same(first + x, first + x - width); };
    if (up(0)) join(0, 0);
    for (const int x :
         sieve(1, width, [=, left = joined_left(y)](int x) { return up(x) & !(left(x) & up(x - 1)); }))
      join(x, x);
  };
  return number_components(pieces, joined_left, join_up, pool);
}

}  // namespace

int split_by_depth(const Frame& frame, Image<const uint8_t> mask, float variance, int min_size, int most,
                   Image<const int32_t> segments, int count, Image<int32_t> macropixels, ThreadPool& pool) {
  const Raster<uint16_t> slices(mask.width, mask.height);
  std::fill_n(slices.data, slices.size(), uint16_t{0});
  const Sorted<Run> runs = runs_by_label(segments, count, pool);
  pool.for_ranges(count, std::max(1, count / 256), [&](int begin, int end) {
    for (int s = begin; s < end; ++s) slice(runs[s], frame.depth, variance, min_size, slices);
  });
  count = number_pieces(segments, slices, macropixels, pool);

  Buffer<int32_t> sizes(count, 0), by_size(count);
  const Sorted<Run> of_pieces = runs_by_label(macropixels, count, pool);
  for (const Run& run : of_pieces.items) sizes[run.label] += mask(run.begin, run.y) ? run.end - run.begin : 0;
  std::iota(by_size.begin(), by_size.end(), 0);
  const int kept = std::min(most, count);
  std::partial_sort(by_size.begin(), by_size.begin() + kept, by_size.end(),
                    [&](int a, int b) { return std::pair(sizes[a], b) > std::pair(sizes[b], a); });
  Buffer<uint8_t> large(count, 0);
  for (int i = 0; i < kept; ++i) large[by_size[i]] = i == 0 || sizes[by_size[i]] >= std::max(min_size, 1);

  // A millimetre counts as much as a level of colour. Masked pixels flood last, and so reach islands.
  const auto distance = [&](int x, int y, bool down) {
    const int i = y * macropixels.width + x, j = i + (down ? macropixels.width : 1);
    const Rgb p = frame.color[i], q = frame.color[j];
    const float drop = lesser(greater(1000 * std::abs(frame.depth[i] - frame.depth[j]), 0), 1e6f);
    return mask[i] && mask[j] ? drop + std::abs(p.r - q.r) + std::abs(p.g - q.g) + std::abs(p.b - q.b) : 1e9f;
  };
  count = absorb_small(macropixels, std::move(large), distance, pool);
  return static_cast<int>(number_within_mask(macropixels, count, mask).size());
}

}  // namespace rgbdseg::game
