// Disjoint sets whose root is always the smallest member. That makes results independent of the
// order of the unions, and lets one forward pass number the sets.
#pragma once

#include <cstdint>
#include <numeric>

#include "grid/buffer.hpp"

namespace rgbdseg {

class UnionFind {
 public:
  explicit UnionFind(int size) : parent_(size) { reset(); }

  void reset() { std::iota(parent_.begin(), parent_.end(), 0); }
  int size() const { return static_cast<int>(parent_.size()); }

  int find(int item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  // The same, for long loops over items that mostly lie within two steps of their root. Those steps take no
  // branch, which would be mispredicted.
  int find_shallow(int item) { return parent_[item] = find(parent_[parent_[item]]); }

  // An ancestor three steps up, or the root if that is nearer.
  int climb(int item) { return parent_[item] = parent_[parent_[parent_[item]]]; }

  void expect(int item) const { prefetch(&parent_[item], 1); }

  // These return the root of the joined set.
  int unite_roots(int a, int b) { return parent_[std::max(a, b)] = std::min(a, b); }
  int unite(int a, int b) { return unite_roots(find(a), find(b)); }
  int unite_shallow(int a, int b) { return unite_roots(find_shallow(a), find_shallow(b)); }

  // Returns each item's root.
  const int32_t* flatten() {
    for (int32_t& parent : parent_) parent = parent_[parent];
    return parent_.data();
  }

  // Writes each item's set, numbered from 0 in order of first member, and returns their count.
  int number(int32_t* set_of_item) const {
    int count = 0;
    for (int i = 0, n = size(); i < n; ++i) {
      const int parent = parent_[i];
      set_of_item[i] = count;
      set_of_item[i] = set_of_item[parent];
      count += parent == i;
    }
    return count;
  }

 private:
  Buffer<int32_t> parent_;
};

}  // namespace rgbdseg
