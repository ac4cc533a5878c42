#include "grid/labels.hpp"

#include <doctest/doctest.h>

#include "grid/absorb.hpp"
#include "grid/components.hpp"
#include "grid/islands.hpp"
#include "grid/row_runs.hpp"

using namespace rgbdseg;
using Labels = std::vector<int32_t>;

TEST_CASE("components join around bends and across bands, but not across corners or the ends of rows") {
  const auto numbered = [](const Labels& values) {
    Labels numbers(values.size());
    const Image<const int32_t> image{values.data(), 4, static_cast<int>(values.size() / 4)};
    const auto joined_left = [=](int y) { return [=](int x) { return image(x, y) == image(x - 1, y); }; };
    const auto join_up = [=](int y, const Sieve& sieve, const auto& join) {
      for (const int x : sieve(0, 4, [=](int x) { return image(x, y) == image(x, y - 1); })) join(x, x);
    };
    ThreadPool pool(2);
    const int count = number_components({numbers.data(), 4, image.height}, joined_left, join_up, pool);
    CHECK(count == *std::max_element(numbers.begin(), numbers.end()) + 1);
    return numbers;
  };
  // clang-format off
  CHECK(numbered({7, 0, 7, 0,
                  7, 7, 7, 0,
                  0, 0, 0, 7}) == Labels{0, 1, 0, 2, 0, 0, 0, 2, 3, 3, 3, 4});
  // clang-format on
  Labels tall;
  for (int y = 0; y < 70; ++y) tall.insert(tall.end(), {0, y < 69, 0, 2});
  CHECK(numbered(tall) == tall);
}

TEST_CASE("labels are renumbered by first appearance within the mask") {
  Labels labels{0, 3, 2, 3, 0};
  const uint8_t mask[] = {0, 1, 0, 1, 1};
  CHECK(number_within_mask({labels.data(), 5, 1}, 4, {mask, 5, 1}) == Labels{3, 0});
  CHECK(labels == Labels{0, 1, 0, 1, 2});
}

TEST_CASE("relabelling works in place") {
  Labels labels{2, 0, 1, 2}, table{5, 6, 7};
  const Image<int32_t> image{labels.data(), 2, 2};
  ThreadPool pool(1);
  relabel(image, table.data(), image, pool);
  CHECK(labels == Labels{7, 5, 6, 7});
}

TEST_CASE("a small segment joins its closest large neighbour, unless the way is barred") {
  const auto absorbed = [](float left, float right) {
    Labels segments{0, 1, 2};
    Buffer<uint8_t> large(3, 1);
    large[1] = 0;
    ThreadPool pool(1);
    absorb_small(
        {segments.data(), 3, 1}, std::move(large), [=](int x, int, bool) { return x ? right : left; }, pool);
    return segments;
  };
  CHECK(absorbed(1, 2) == Labels{0, 0, 1});
  CHECK(absorbed(2, 1) == Labels{0, 1, 1});
  CHECK(absorbed(INFINITY, INFINITY) == Labels{0, 1, 2});
}

TEST_CASE("an island gives way, unless corners hold it to more or only the mask is around it") {
  // clang-format off
  Labels values{1, 1, 1, 1, 2, 0, 0,
                1, 3, 1, 2, 1, 0, 4,
                1, 1, 2, 1, 1, 0, 0};
  // clang-format on
  ThreadPool pool(1);
  CHECK(remove_islands({values.data(), 7, 3}, 5, 3, pool) == std::vector<uint8_t>{1, 1, 1, 0, 1});
  CHECK(values == Labels{1, 1, 1, 1, 2, 0, 0, 1, 1, 1, 2, 1, 0, 4, 1, 1, 2, 1, 1, 0, 0});
}

TEST_CASE("runs and new names are right wherever a long row changes") {
  constexpr int kWidth = 1100;
  ThreadPool pool(1);
  for (const int at : {1, 31, 32, 512, 513, 1099}) {
    Labels row(kWidth, 1), expected(kWidth, 7);
    row[at] = 0, expected[at] = 9;
    std::vector<Run> runs;
    append_runs(row.data(), 0, kWidth, runs);
    Labels ends;
    for (const Run& run : runs) ends.push_back(run.end);
    CHECK(ends == (at + 1 < kWidth ? Labels{at, at + 1, kWidth} : Labels{at, kWidth}));
    const int32_t table[] = {9, 7};
    relabel({row.data(), kWidth, 1}, table, {row.data(), kWidth, 1}, pool);
    CHECK(row == expected);
  }
}
