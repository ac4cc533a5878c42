// Listing the indices that pass a test, with no branch on its result. Inline, so that a vectorised caller
// compiles it for its instruction set.
#pragma once

#include "grid/array_view.hpp"
#include "grid/buffer.hpp"
#include "grid/dispatch.hpp"

namespace rgbdseg {

namespace detail {

// For each byte, the positions of its set bits and their count.
struct SetBits {
  constexpr SetBits() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0; bit < 8; ++bit) {
        if (byte >> bit & 1) positions[byte][counts[byte]++] = bit;
      }
    }
  }
  alignas(32) int32_t positions[256][8] = {};
  uint8_t counts[256] = {};
};

inline constexpr SetBits kSetBits;

}  // namespace detail

class Sieve {
 public:
  // For ranges of up to `longest` indices.
  explicit Sieve(int longest) : flags_(longest + size_t{8}), passed_(longest + size_t{8}) {}

  // Those in [first, last), ascending and valid until the next call. `test` vectorises only if it captures
  // by value, since a byte that is stored might otherwise change what it refers to.
  template <class Test>
  ArrayView<const int32_t> operator()(int first, int last, const Test test) const {
    uint8_t* flags = flags_.data();
    int32_t* passed = passed_.data();
    const int length = std::max(last - first, 0);
    RGBDSEG_SIMD
    for (int i = 0; i < length; ++i) flags[i] = static_cast<bool>(test(first + i));
    std::fill_n(flags + length, 8, uint8_t{0});
    int count = 0;
    for (int i = 0; i < length; i += 8) {
      const int byte = pack(flags + i);
      const int32_t* positions = detail::kSetBits.positions[byte];
      RGBDSEG_SIMD
      for (int k = 0; k < 8; ++k) passed[count + k] = first + i + positions[k];
      count += detail::kSetBits.counts[byte];
    }
    return {passed, count};
  }

 private:
  // Eight flags as the bits of a byte.
  static int pack(const uint8_t* flags) {
    const auto at = [=](int k) { return uint64_t{flags[k]} << 8 * k; };
    const uint64_t word = at(0) | at(1) | at(2) | at(3) | at(4) | at(5) | at(6) | at(7);
    return static_cast<int>(word * 0x0102040810204080 >> 56);
  }

  Buffer<uint8_t> flags_;
  Buffer<int32_t> passed_;
};

}  // namespace rgbdseg
