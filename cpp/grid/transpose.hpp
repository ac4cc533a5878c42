// Moving values between structs, which are quick to look up, and vector lanes, which are quick to compute on.
// Compilers do this one value at a time, so it is the one place where the core spells out vectors.
#pragma once

#include <cstring>
#include <utility>

#include "grid/dispatch.hpp"

namespace rgbdseg {

namespace detail {

constexpr int kValueBytes = 4;

inline const char* value_at(const void* values, int index) {
  return static_cast<const char*>(values) + index * kValueBytes;
}
inline char* value_at(void* values, int index) { return static_cast<char*>(values) + index * kValueBytes; }

// Both hold four pointers to four values.
inline void transpose_block(const char* const* from, char* const* to) {
#ifdef __GNUC__
  using Four = float __attribute__((vector_size(16)));  // SSE2 and NEON have these
  const auto load = [](const char* values) {
    Four four;
    std::memcpy(&four, values, sizeof four);
    return four;
  };
  const auto store = [](char* values, Four four) { std::memcpy(values, &four, sizeof four); };
  const auto low = [](Four a, Four b) { return Four{a[0], b[0], a[1], b[1]}; };
  const auto high = [](Four a, Four b) { return Four{a[2], b[2], a[3], b[3]}; };
  const Four a = load(from[0]), b = load(from[1]), c = load(from[2]), d = load(from[3]);
  store(to[0], low(low(a, c), low(b, d))), store(to[1], high(low(a, c), low(b, d)));
  store(to[2], low(high(a, c), high(b, d))), store(to[3], high(high(a, c), high(b, d)));
#else
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column)
      std::memcpy(value_at(to[column], row), value_at(from[row], column), kValueBytes);
  }
#endif
}

}  // namespace detail

// Sets lanes(field)[i] to that field of *item(i), for the first `count` items rounded up to a multiple of 4.
// Fields are any values of four bytes.
template <int kFields, class Item, class Lanes>
void to_lanes(int count, const Item& item, const Lanes& lanes) {
  static_assert(kFields % 4 == 0);
  using detail::value_at;
  for (int i = 0; i < count; i += 4) {
    const void *a = item(i), *b = item(i + 1), *c = item(i + 2), *d = item(i + 3);
    RGBDSEG_UNROLL
    for (int f = 0; f < kFields; f += 4) {
      const char* from[] = {value_at(a, f), value_at(b, f), value_at(c, f), value_at(d, f)};
      char* to[] = {value_at(lanes(f), i), value_at(lanes(f + 1), i), value_at(lanes(f + 2), i),
                    value_at(lanes(f + 3), i)};
      detail::transpose_block(from, to);
    }
  }
}

// The reverse of to_lanes.
template <int kFields, class Item, class Lanes>
void from_lanes(int count, const Item& item, const Lanes& lanes) {
  static_assert(kFields % 4 == 0);
  using detail::value_at;
  for (int i = 0; i < count; i += 4) {
    void *a = item(i), *b = item(i + 1), *c = item(i + 2), *d = item(i + 3);
    RGBDSEG_UNROLL
    for (int f = 0; f < kFields; f += 4) {
      const char* from[] = {value_at(lanes(f), i), value_at(lanes(f + 1), i), value_at(lanes(f + 2), i),
                            value_at(lanes(f + 3), i)};
      char* to[] = {value_at(a, f), value_at(b, f), value_at(c, f), value_at(d, f)};
      detail::transpose_block(from, to);
    }
  }
}

// Structs of floats, kept field by field, so that a loop which reads and writes whole ones vectorises.
template <class T, int kLanes>
struct Lanewise {
  static constexpr int kFields = sizeof(T) / sizeof(float);

  template <class Item>
  void load(const Item& item) {
    to_lanes<kFields>(kLanes, item, [this](int field) { return fields[field]; });
  }
  template <class Item>
  void store(const Item& item) const {
    from_lanes<kFields>(kLanes, item, [this](int field) { return fields[field]; });
  }

  T operator[](int lane) const { return gather(lane, std::make_index_sequence<kFields>()); }

  template <size_t... kField>
  T gather(int lane, std::index_sequence<kField...>) const {
    T item;
    const auto set = [&](int field, float value) {
      std::memcpy(detail::value_at(&item, field), &value, sizeof value);
    };
    (set(kField, fields[kField][lane]), ...);
    return item;
  }

  alignas(64) float fields[kFields][kLanes];
};

}  // namespace rgbdseg
