#include <doctest/doctest.h>

#include <algorithm>
#include <stdexcept>

#include "rgbdseg/rgbdseg.hpp"

namespace {

using namespace rgbdseg;

constexpr int kWidth = 64, kHeight = 48, kPadded = 70;
const Camera kCamera{60, 60, 31.5f, 23.5f};

// A red square before a blue wall, in rows of `pitch` pixels.
struct Square {
  std::vector<uint8_t> color, mask;
  std::vector<uint16_t> millimetres;
  std::vector<float> metres;
  Images images;

  Square(int pitch, bool is_bgr) {
    for (int i = 0; i < pitch * kHeight; ++i) {
      const int x = i % pitch, y = i / pitch;
      const bool near = x >= 24 && x < 40 && y >= 16 && y < 32;
      const uint8_t first = near != is_bgr ? 200 : 30;
      color.insert(color.end(), {first, 60, static_cast<uint8_t>(230 - first)});
      millimetres.push_back(near ? 750 : 1000);
      metres.push_back(near ? 0.75f : 1);
      mask.push_back(x >= 8 ? 255 : 0);
    }
    images.width = kWidth, images.height = kHeight, images.is_bgr = is_bgr;
    images.color = {color.data(), 3u * pitch};
  }
};

}  // namespace

TEST_CASE("every form of a frame gives one result") {
  Square plain(kWidth, false), padded(kPadded, true);
  plain.images.units = {plain.millimetres.data()};
  plain.images.mask = {plain.mask.data()};
  padded.images.metres = {padded.metres.data(), kPadded * sizeof(float)};
  padded.images.mask = {padded.mask.data(), kPadded};
  const Segmentation first = segment(plain.images, kCamera),
                     second = segment(padded.images, kCamera, {1, 76800, 2});
  CHECK(first.labels == second.labels);
  CHECK(first.confidence == second.confidence);
  CHECK(std::count(first.labels.begin(), first.labels.end(), 0) == 8 * kHeight);
  CHECK(first.labels[24 * kWidth + 32] != first.labels[2 * kWidth + 32]);
}

TEST_CASE("a known support is kept, with its normal towards the camera") {
  Square square(kWidth, false);
  square.images.metres = {square.metres.data()};
  Options options;
  options.support = {0, 0, 2, -2.004f};
  const auto support = segment(square.images, kCamera, options).support;
  REQUIRE(support);
  CHECK((*support)[2] == doctest::Approx(-1));
  CHECK((*support)[3] == doctest::Approx(1.002));
  options.up = {0, 0, 0};
  CHECK_THROWS_AS(segment(square.images, kCamera, options), std::invalid_argument);
}

TEST_CASE("bad input is refused") {
  Square square(kWidth, false);
  CHECK_FALSE(segment(square.images, kCamera).support);
  CHECK_THROWS_AS(segment({}, kCamera), std::invalid_argument);
  CHECK_THROWS_AS(segment(square.images, {}), std::invalid_argument);
  CHECK_THROWS_AS(segment(square.images, kCamera, {3}), std::invalid_argument);
  square.images.units = {square.millimetres.data(), kWidth};
  CHECK_THROWS_WITH(segment(square.images, kCamera), doctest::Contains("give it in bytes"));
  square.images.units.step = 0, square.images.metres_per_unit = 1;
  CHECK_THROWS_WITH(segment(square.images, kCamera), doctest::Contains("its unit is wrong"));
}
