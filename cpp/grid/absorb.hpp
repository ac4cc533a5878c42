// Floods small segments from large ones, through the closest pairs of pixels first.
#pragma once

#include <vector>

#include "grid/labels.hpp"
#include "grid/math.hpp"
#include "grid/parallel_sort.hpp"
#include "grid/sieve.hpp"
#include "grid/union_find.hpp"

namespace rgbdseg {

// `distance(x, y, down)` is that from a pixel to the one on its right or below; infinity bars the way.
// Corners do not count, since a flood would leak through them. Renumbers from 0 and returns the count.
template <class Distance>
int absorb_small(Image<int32_t> segments, Buffer<uint8_t> large, const Distance& distance, ThreadPool& pool) {
  struct Contact {
    int32_t a, b, rank;
  };
  constexpr int kRanks = 1 << 14, kBarred = 0x7f800000 >> 17;
  const auto list = [&](int begin, int end, std::vector<Contact>& contacts) {
    const Sieve sieve(segments.width);
    const Buffer<Contact> found(segments.width);
    for (int y = begin; y < end; ++y) {
      for (const bool down : {false, true}) {
        if (down && y + 1 == segments.height) continue;
        const int32_t *own = segments.row(y), *next = own + (down ? segments.width : 1);
        int count = 0;
        for (const int x : sieve(0, segments.width - !down, [=](int x) { return own[x] != next[x]; })) {
          const int rank = bit_cast<int32_t>(std::abs(distance(x, y, down))) >> 17;  // 64 steps an octave
          found[count] = {own[x], next[x], rank};
          count += (rank < kBarred) & !(large[own[x]] & large[next[x]]);
        }
        contacts.insert(contacts.end(), found.begin(), found.begin() + count);
      }
    }
  };
  const Buffer<Contact> sorted =
      list_and_sort<Contact>(
          segments.height, list, kRanks, [](const Contact& c) { return c.rank; }, pool)
          .items;
  pool.poll();

  UnionFind sets(static_cast<int>(large.size()));
  for (const Contact& contact : sorted) {
    const int a = sets.find_shallow(contact.a), b = sets.find_shallow(contact.b);
    const int large_a = large[a], large_b = large[b];
    // Two large ones stay apart, without a branch: `a` joins itself.
    large[sets.unite_roots(a, b + (a - b) * (large_a & large_b))] = static_cast<uint8_t>(large_a | large_b);
  }
  Buffer<int32_t> renamed(large.size());
  const int count = sets.number(renamed.data());
  relabel(segments, renamed.data(), segments, pool);
  return count;
}

}  // namespace rgbdseg
