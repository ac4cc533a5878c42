// Stable sorting by small integer keys, on several threads.
#pragma once

#include <vector>

#include "grid/array_view.hpp"
#include "grid/buffer.hpp"
#include "grid/thread_pool.hpp"

namespace rgbdseg {

template <class T>
struct Sorted {
  Buffer<T> items;
  Buffer<int32_t> starts;  // of each key's items, and at last their end

  int keys() const { return static_cast<int>(starts.size()) - 1; }
  ArrayView<const T> all() const { return {items.data(), static_cast<int>(items.size())}; }
  ArrayView<const T> operator[](int key) const {
    return {items.data() + starts[key], starts[key + 1] - starts[key]};
  }
};

// for_items(part, visit) calls visit(key, item) for the items of one of the `parts`, with keys in [0, keys).
// This is a counting sort in which each share of the parts has its own counters. Any sharing gives one order.
template <class T, class ForItems>
Sorted<T> sort_in_parallel(int parts, const ForItems& for_items, int keys, ThreadPool& pool) {
  constexpr int kMostShares = 4;
  const int shares = std::min(pool.size(), kMostShares);
  const Buffer<int32_t> counters(static_cast<size_t>(shares) * keys, 0);
  const auto for_all = [&](const auto& use) {
    pool.for_ranges(shares, 1, [&](int share, int) {
      int32_t* own = counters.data() + static_cast<size_t>(share) * keys;
      for (int part = parts * share / shares; part < parts * (share + 1) / shares; ++part)
        for_items(part, [own, use](int key, const T& item) { use(own[key], item); });
    });
  };
  for_all([](int32_t& count, const T&) { ++count; });
  Sorted<T> sorted{{}, Buffer<int32_t>(keys + size_t{1})};
  int total = 0;
  for (int key = 0; key < keys; ++key) {
    sorted.starts[key] = total;
    for (size_t i = key; i < counters.size(); i += keys) total += std::exchange(counters[i], total);
  }
  sorted.starts[keys] = total;
  sorted.items = Buffer<T>(total);
  for_all([items = sorted.items.data()](int32_t& next, const T& item) { items[next++] = item; });
  return sorted;
}

// Sorts by key(item) what list(begin, end, items) finds in each band of an image's rows.
template <class T, class List, class Key>
Sorted<T> list_and_sort(int height, const List& list, int keys, const Key& key, ThreadPool& pool) {
  constexpr int kRows = 16;
  std::vector<std::vector<T>> bands(ceil_div(height, kRows));
  pool.for_ranges(height, kRows, [&](int begin, int end) {
    std::vector<T> items;
    list(begin, end, items);
    bands[begin / kRows] = std::move(items);
  });
  const auto for_items = [&](int band, const auto& visit) {
    for (const T& item : bands[band]) visit(key(item), item);
  };
  return sort_in_parallel<T>(static_cast<int>(bands.size()), for_items, keys, pool);
}

}  // namespace rgbdseg
