#include <doctest/doctest.h>

#include <vector>

#include "grid/depth.hpp"
#include "grid/math.hpp"
#include "grid/random.hpp"

using namespace rgbdseg;

TEST_CASE("the fast exponential and logarithm are as close as they claim") {
  for (float x = -80; x <= 80; x += 0.37f) {
    CHECK(std::abs(fast_exp(x) / std::exp(double{x}) - 1) < 4e-7);
    const float positive = std::exp(x);
    CHECK(std::abs(rough_log2(positive) - std::log2(positive)) < 0.087);
  }
  CHECK(rough_log2(0.125f) == -3);
}

TEST_CASE("clamping turns NaN into the lower limit") { CHECK(clamp(NAN, 2, 3) == 2); }

TEST_CASE("invalid depths become NaN") {
  const float raw[] = {1234, 0, -1, INFINITY, NAN};
  float metres[5];
  CHECK(to_metres({raw, 5, 1}, 0.001, {metres, 5, 1}) == 1.234f);
  CHECK(metres[0] == 1.234f);
  for (int i = 1; i < 5; ++i) CHECK(std::isnan(metres[i]));
}

TEST_CASE("the median finds even very few depths") {
  std::vector<float> depth(640 * 480, NAN);
  CHECK(std::isnan(median_depth({depth.data(), 640, 480})));
  depth[1] = 9, depth[1000] = 2, depth[300001] = 1;
  CHECK(median_depth({depth.data(), 640, 480}) == 2);
}

TEST_CASE("random numbers are even, and differ by seed and by purpose") {
  const RandomStream stream(1, 2), other_seed(2, 2), other_purpose(1, 3);
  int counts[10] = {}, repeats = 0;
  double sum = 0;
  for (uint32_t i = 0; i < 100000; ++i) {
    ++counts[stream.below(i, 10)];
    sum += stream.uniform(i);
    repeats += stream.bits(i) == other_seed.bits(i) || stream.bits(i) == other_purpose.bits(i);
  }
  for (const int count : counts) CHECK(std::abs(count - 10000) < 400);
  CHECK(std::abs(sum - 50000) < 400);
  CHECK(repeats == 0);
}
