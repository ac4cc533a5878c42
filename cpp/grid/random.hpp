// Counter-based random numbers: a value depends on the seed and on what it is for, not on the order
// of the draws, so threads and vector lanes can draw in any order.
#pragma once

#include <cstdint>

namespace rgbdseg {

class RandomStream {
 public:
  constexpr RandomStream(uint64_t seed, uint64_t purpose) {
    const uint64_t key = mix64(mix64(seed) + purpose);
    low_ = static_cast<uint32_t>(key);
    high_ = static_cast<uint32_t>(key >> 32);
  }

  uint32_t bits(uint32_t index) const { return mix32(mix32(index + low_) ^ high_); }

  // In (0, 1], with full resolution near 0, where rare events are decided.
  float uniform(uint32_t index) const {
    return (static_cast<float>(static_cast<int32_t>(bits(index) >> 1)) + 0.5f) * 0x1p-31f;
  }

  uint32_t below(uint32_t index, uint32_t limit) const {
    return static_cast<uint32_t>((uint64_t{bits(index)} * limit) >> 32);
  }

 private:
  // The finalisers of SplitMix64 and MurmurHash3.
  static constexpr uint64_t mix64(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }
  static uint32_t mix32(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x85ebca6b;
    x = (x ^ (x >> 13)) * 0xc2b2ae35;
    return x ^ (x >> 16);
  }

  uint32_t low_ = 0, high_ = 0;
};

}  // namespace rgbdseg
