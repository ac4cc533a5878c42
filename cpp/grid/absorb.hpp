// Floods small segments from large ones, through the closest pairs of pixels first.
#pragma once

#include <vector>

#include "grid/labels.hpp"
#include "grid/math.hpp"
#include "grid/sort.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg {

// `distance(x, y, down)` is that from a pixel to the one on its right or below; infinity bars the way.
// Corners do not count, since a flood would leak through them. Renumbers from 0 and returns the count.
template <class Distance>
int absorb_small(Image<int32_t> segments, Buffer<uint8_t> large, const Distance& distance, ThreadPool& pool) {
  struct Contact {
    int32_t a, b, rank;
  };
  constexpr int kRows = 32, kRanks = 1 << 14, kBarred = 0x7f800000 >> 17;
  std::vector<std::vector<Contact>> bands(ceil_div(segments.height, kRows));
  pool.for_ranges(segments.height, kRows, [&](int begin, int end) {
    std::vector<Contact> contacts;
    for (int y = begin; y < end; ++y) {
      for (const bool down : {false, true}) {
        if (down && y + 1 == segments.height) continue;
        const int32_t *own = segments.row(y), *next = own + (down ? segments.width : 1);
        for (int x = 0, last = segments.width - !down; x < last; ++x) {
          if (own[x] == next[x] || (large[own[x]] & large[next[x]])) continue;
          const int rank = bit_cast<int32_t>(std::abs(distance(x, y, down))) >> 17;  // 64 steps an octave
          if (rank < kBarred) contacts.push_back({own[x], next[x], rank});
        }
      }
    }
    bands[begin / kRows] = std::move(contacts);
  });
  const Buffer<Contact> contacts = concatenate<Contact>(bands);
  bands.clear();
  Buffer<Contact> sorted(contacts.size());
  counting_sort(
      contacts.data(), contacts.size(), kRanks, [](const Contact& c) { return c.rank; }, sorted.data());
  pool.poll();

  UnionFind sets(static_cast<int>(large.size()));
  for (const Contact& contact : sorted) {
    const int a = sets.find(contact.a), b = sets.find(contact.b);
    if (large[a] & large[b]) continue;
    const uint8_t is_large = large[a] | large[b];
    large[sets.unite_roots(a, b)] = is_large;
  }
  Buffer<int32_t> renamed(large.size());
  const int count = sets.number(renamed.data());
  relabel(segments, renamed.data(), segments, pool);
  return count;
}

}  // namespace rgbdseg
