// Stable linear-time sorting by small integer keys.
#pragma once

#include <cstdint>

#include "grid/buffer.hpp"

namespace rgbdseg {

// Copies items[0, size) to `sorted` in order of key(item) in [0, keys). Returns where each key's run ends.
template <class Items, class T, class Key>
Buffer<int32_t> counting_sort(const Items& items, size_t size, int keys, const Key& key, T* sorted) {
  Buffer<int32_t> next(static_cast<size_t>(keys) + 1, 0);
  for (size_t i = 0; i < size; ++i) ++next[key(items[i]) + 1];
  for (int k = 1; k <= keys; ++k) next[k] += next[k - 1];
  for (size_t i = 0; i < size; ++i) sorted[next[key(items[i])]++] = items[i];
  return next;
}

// Collapses the edges that join the same two nodes, by combine(kept, duplicate). Edges have members
// a and b in [0, nodes), in a consistent order. They come out sorted by a.
template <class Edge, class Combine>
void merge_parallel_edges(Buffer<Edge>& edges, int nodes, const Combine& combine) {
  Buffer<Edge> sorted(edges.size());
  counting_sort(edges.data(), edges.size(), nodes, [](const Edge& edge) { return edge.a; }, sorted.data());
  Buffer<int32_t> latest(nodes, -1);
  int count = 0;
  for (const Edge& edge : sorted) {
    int32_t& twin = latest[edge.b];
    if (twin >= 0 && edges[twin].a == edge.a) {
      combine(edges[twin], edge);
    } else {
      edges[twin = count++] = edge;
    }
  }
  edges.shrink(count);
}

// Joins the lists that parallel tasks made.
template <class T, class Lists>
Buffer<T> concatenate(const Lists& lists) {
  size_t size = 0;
  for (const auto& list : lists) size += list.size();
  Buffer<T> all(size);
  T* next = all.data();
  for (const auto& list : lists) next = std::copy(list.begin(), list.end(), next);
  return all;
}

}  // namespace rgbdseg
