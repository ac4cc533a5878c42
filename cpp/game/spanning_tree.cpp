#include "game/spanning_tree.hpp"

#include "game/kruskal.hpp"

namespace rgbdseg::game {
namespace {

// The last of the four steps round a square is in no minimum spanning tree. That rules out over a third.
Buffer<uint16_t> without_last_of_squares(const Buffer<uint16_t>& keys, int width, int height,
                                         ThreadPool& pool) {
  enum Side : int32_t { kTop, kLeft, kRight, kBottom, kNone };  // in the order of their numbers
  Buffer<uint16_t> kept(keys.size());
  pool.for_ranges(height, 16, [&](int begin, int end) {
    const int columns = width;
    const Buffer<int32_t> rows(2 * (columns + size_t{1}), kNone);
    int32_t *last = rows.data() + 1, *last_above = last + columns + 1;  // of the square at each pixel
    for (int y = std::max(begin - 1, 0); y < end; ++y, std::swap(last, last_above)) {
      const uint16_t *key = &keys[2 * y * columns], *below = key + 2 * columns;
      const int squares = y + 1 < height ? columns - 1 : 0;
      RGBDSEG_SIMD
      for (int x = 0; x < squares; ++x) {
        const auto later = [](int a, int b) { return a > b ? a : b; };
        last[x] = 3 & later(later(4 * key[2 * x] + kTop, 4 * key[2 * x + 1] + kLeft),
                            later(4 * key[2 * x + 3] + kRight, 4 * below[2 * x] + kBottom));
      }
      std::fill(last + squares, last + columns, kNone);
      if (y < begin) continue;
      uint16_t* out = &kept[2 * y * columns];
      RGBDSEG_SIMD
      for (int x = 0; x < columns; ++x) {
        out[2 * x] = key[2 * x] | ((last[x] == kTop) | (last_above[x] == kBottom) ? kNoStep : 0);
        out[2 * x + 1] = key[2 * x + 1] | ((last[x] == kLeft) | (last[x - 1] == kRight) ? kNoStep : 0);
      }
    }
  });
  return kept;
}

}  // namespace

SpanningTree::SpanningTree(const Buffer<uint16_t>& keys, int width, ThreadPool& pool)
    : pixels_(static_cast<int>(keys.size() / 2)), links_(pixels_) {
  const Sorted<int32_t> steps =
      sorted_steps(without_last_of_squares(keys, width, pixels_ / width, pool), pool);
  UnionFind sets(pixels_);
  Link* next = links_.data();
  const auto join = [&](int step, int a, int b) { *next++ = {std::max(a, b), sets.unite_roots(a, b), step}; };
  visit_steps(steps.all(), width, sets, pool, join, [](int) {});
  links_.shrink(next - links_.data());
}

LargestSteps SpanningTree::largest_steps(const std::vector<int32_t>& pixels) const {
  const size_t n = pixels.size();
  LargestSteps largest{{kUnreachable, kSamePixel}, std::vector<int32_t>(n * n, 0)};
  std::vector<int32_t> next(n, -1);
  const Buffer<int32_t> first(pixels_, -1);  // of the list of the given pixels in a root's set
  const auto join = [&](int list, int root, int step) {
    if (first[root] >= 0 && step != largest.steps.back()) largest.steps.push_back(step);
    const int place = static_cast<int>(largest.steps.size()) - 1;
    int last = list;
    for (int a = list; a >= 0; last = a, a = next[a]) {
      for (int b = first[root]; b >= 0; b = next[b])
        largest.of_pair[a * n + b] = largest.of_pair[b * n + a] = place;
    }
    next[last] = std::exchange(first[root], list);
  };
  for (size_t i = 0; i < n; ++i) {
    largest.of_pair[i * n + i] = 1;
    join(static_cast<int>(i), pixels[i], kSamePixel);
  }
  for (const Link& link : links_) {
    if (first[link.child] >= 0) join(first[link.child], link.parent, link.step);
  }
  return largest;
}

}  // namespace rgbdseg::game
