#include "potts/fragments.hpp"

#include "grid/absorb.hpp"
#include "grid/depth.hpp"

namespace rgbdseg::potts {
namespace {

constexpr int kSolidWeight = 16;

Buffer<uint8_t> find_large(Image<const int32_t> segments, int count, Image<const float> depth, int min_size) {
  const bool any_depth = median_depth(depth) > 0;
  Buffer<int64_t> weights(count, 0);
  for (int i = 0; i < segments.size(); ++i)
    weights[segments[i]] += (depth[i] > 0) | !any_depth ? kSolidWeight : 1;
  const int64_t enough = int64_t{min_size} * kSolidWeight;
  Buffer<uint8_t> large(count);
  for (int s = 0; s < count; ++s) large[s] = weights[s] >= enough;
  return large;
}

}  // namespace

int absorb_fragments(Image<int32_t> segments, int count, BondMap<const float> distances,
                     Image<const float> depth, int min_size, ThreadPool& pool) {
  const auto distance = [&](int x, int y, bool down) {
    return down ? distances.row(y + 1, kUp)[x] : distances.row(y, kLeft)[x + 1];
  };
  return absorb_small(segments, find_large(segments, count, depth, min_size), distance, pool);
}

}  // namespace rgbdseg::potts
