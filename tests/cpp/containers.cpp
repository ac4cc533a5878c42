#include <doctest/doctest.h>

#include <array>
#include <random>
#include <vector>

#include "grid/parallel_sort.hpp"
#include "grid/plane.hpp"
#include "grid/select.hpp"
#include "grid/sieve.hpp"
#include "grid/sort.hpp"
#include "grid/transpose.hpp"
#include "grid/union_find.hpp"

using namespace rgbdseg;

TEST_CASE("live buffers are aligned and never overlap") {
  std::mt19937 random(1);
  std::vector<Buffer<int>> buffers(200);  // more than a thread keeps for reuse
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 200; ++i) buffers[i] = Buffer<int>(random() % 3000, i);
    for (int i = 0; i < 200; ++i) {
      CHECK(reinterpret_cast<uintptr_t>(buffers[i].data()) % 64 == 0);
      CHECK(std::all_of(buffers[i].begin(), buffers[i].end(), [&](int value) { return value == i; }));
    }
    for (auto& buffer : buffers) buffer = {};
  }
}

TEST_CASE("a buffer shrinks but does not grow") {
  Buffer<int> buffer(5);
  buffer.shrink(3), buffer.shrink(4);
  CHECK(buffer.size() == 3);
}

TEST_CASE("a plane's whole margin is filled or extended") {
  constexpr int kMargin = Plane<int>::kMargin;
  for (const int height : {1, 3}) {
    const Plane<int> filled(2, height), extended(2, height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < 2; ++x) filled(x, y) = extended(x, y) = 10 * y + x;
      filled.fill_margin(y, -1), extended.extend_margin(y, [](auto nearest) { return nearest; });
    }
    for (int y = -kMargin; y < height + kMargin; ++y) {
      for (int x = -kMargin; x < 2 + kMargin; ++x) {
        const int u = std::clamp(x, 0, 1), v = std::clamp(y, 0, height - 1);
        CHECK(extended(x, y) == 10 * v + u);
        CHECK(filled(x, y) == (u == x && v == y ? 10 * y + x : -1));
      }
    }
  }
}

TEST_CASE("sets are rooted and numbered by their smallest member, in any order of unions") {
  std::vector<std::pair<int, int>> unions{{1, 4}, {3, 6}, {4, 5}, {6, 2}};
  do {
    UnionFind sets(7);
    for (const auto& [a, b] : unions) sets.unite(a, b);
    std::vector<int32_t> numbers(7);
    CHECK(sets.number(numbers.data()) == 3);
    CHECK(numbers == std::vector<int32_t>{0, 1, 2, 2, 1, 1, 2});
    CHECK(sets.flatten()[6] == 2);
  } while (std::next_permutation(unions.begin(), unions.end()));
}

TEST_CASE("counting sort agrees with a stable sort") {
  const auto key = [](int item) { return item * item % 7; };
  std::vector<int32_t> sorted(50), expected(50);
  std::iota(expected.begin(), expected.end(), 0);
  const auto ends = counting_sort(expected, 50, 7, key, sorted.data());
  std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return key(a) < key(b); });
  CHECK(sorted == expected);
  CHECK(ends[0] == 8);
  CHECK(ends[6] == 50);
}

TEST_CASE("sorting in parallel agrees with a stable sort on any number of threads") {
  const auto key = [](int item) { return item * item % 7; };
  const auto list = [](int begin, int end, std::vector<int>& items) {
    for (int item = begin; item < end; ++item) items.push_back(item);
  };
  std::vector<int> expected;
  list(0, 50, expected);
  std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return key(a) < key(b); });
  for (const int threads : {1, 2, 3, 8}) {
    ThreadPool pool(threads);
    const Sorted<int> sorted = list_and_sort<int>(50, list, 7, key, pool);
    CHECK(std::vector(sorted.items.begin(), sorted.items.end()) == expected);
    CHECK(sorted[0].size == 8);
    CHECK(sorted[6].size == 0);
  }
}

TEST_CASE("a sieve lists what passes, in ranges of any length") {
  const Sieve sieve(70);
  for (int last = 70; last >= 0; --last) {
    const auto test = [](int i) { return i % 7 < 2 || i > 50; };
    std::vector<int> expected;
    for (int i = 3; i < last; ++i) {
      if (test(i)) expected.push_back(i);
    }
    const ArrayView passed = sieve(3, last, test);
    CHECK(std::vector(passed.begin(), passed.end()) == expected);
  }
}

TEST_CASE("parallel edges are combined") {
  struct Edge {
    int a, b, weight;
  };
  auto edges =
      concatenate<Edge>(std::vector<std::vector<Edge>>{{{1, 2, 1}, {0, 2, 2}}, {}, {{1, 2, 4}, {0, 1, 8}}});
  merge_parallel_edges(edges, 3, [](Edge& kept, const Edge& twin) { kept.weight += twin.weight; });
  std::vector<int> weights;
  for (const Edge& edge : edges) weights.push_back(edge.weight);
  CHECK(weights == std::vector<int>{2, 8, 5});
}

TEST_CASE("structs go into lanes and come back") {
  using Item = std::array<float, 12>;
  std::vector<Item> items(8), copies(8);
  for (int i = 0; i < 8; ++i) std::iota(items[i].begin(), items[i].end(), 100.f * i);
  Lanewise<Item, 8> lanes;
  lanes.load([&](int lane) { return &items[7 - lane]; });
  CHECK(lanes.fields[9][2] == 509);
  CHECK(lanes[6] == items[1]);
  lanes.store([&](int lane) { return &copies[7 - lane]; });
  CHECK(copies == items);
}

TEST_CASE("selection agrees with sorting, also among many equal values") {
  std::mt19937 random(1);
  for (const int size : {1, 17, 1000}) {
    for (const unsigned levels : {1, 3, 100000}) {
      for (const int rank : {0, size / 2, size - 1}) {
        std::vector<float> values(size);
        for (float& value : values) value = static_cast<float>(random() % levels);
        std::vector<float> sorted = values;
        std::sort(sorted.begin(), sorted.end());
        select_nth(values.data(), &values[rank], values.data() + size);
        std::sort(values.begin(), values.begin() + rank), std::sort(values.begin() + rank + 1, values.end());
        CHECK(values == sorted);
      }
    }
  }
}
