#include "potts/fragments.hpp"

#include <limits>

#include "grid/depth.hpp"
#include "grid/labels.hpp"
#include "grid/math.hpp"
#include "grid/sort.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg::potts {
namespace {

constexpr int kSolidWeight = 16;
constexpr int kRanks = 1 << 14;

struct Contact {
  int32_t a, b;
  int32_t rank;
};

// Increasing in |distance|, with 64 steps an octave.
int rank_of(float distance) { return bit_cast<int32_t>(std::abs(distance)) >> 17; }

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
                     Image<const float> depth, int min_size, Team& team) {
  Buffer<uint8_t> large = find_large(segments, count, depth, min_size);
  std::vector<Buffer<Contact>> bands(ceil_div(segments.height, kRowsPerTask));
  team.for_ranges(segments.height, kRowsPerTask, [&](int begin, int end) {
    Buffer<Contact> contacts(static_cast<size_t>(end - begin) * segments.width * 2);
    size_t found = 0;
    for (int y = begin; y < end; ++y) {
      const int32_t* segment = segments.row(y);
      for (const int d : {0, 2}) {  // side by side only: through corners a flood would leak
        const float* distance = distances.row(y, d);
        for (int x = distances.first(d), last = distances.last(y, d); x < last; ++x) {
          const int a = segment[x], b = segment[x + distances.step(d)];
          contacts[found] = {a, b, rank_of(distance[x])};
          found += (a != b) & !(large[a] & large[b]) & (distance[x] < std::numeric_limits<float>::infinity());
        }
      }
    }
    contacts.shrink(found);
    bands[begin / kRowsPerTask] = std::move(contacts);
  });
  const Buffer<Contact> contacts = concatenate<Contact>(bands);
  bands.clear();
  Buffer<Contact> sorted(contacts.size());
  counting_sort(
      contacts.data(), contacts.size(), kRanks, [](const Contact& c) { return c.rank; }, sorted.data());
  team.poll();

  UnionFind sets(count);
  for (const Contact& contact : sorted) {
    const int a = sets.find(contact.a), b = sets.find(contact.b);
    if (large[a] & large[b]) continue;
    const uint8_t is_large = large[a] | large[b];
    large[sets.unite_roots(a, b)] = is_large;
  }
  Buffer<int32_t> renamed(count);
  count = sets.number(renamed.data());
  relabel(segments, renamed.data(), segments, team);
  return count;
}

}  // namespace rgbdseg::potts
