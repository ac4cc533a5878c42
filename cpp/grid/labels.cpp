#include "grid/labels.hpp"

#include "grid/buffer.hpp"

namespace rgbdseg {

void relabel(Image<const int32_t> labels, const int32_t* table, Image<int32_t> result, ThreadPool& pool) {
  pool.for_ranges(labels.size(), 1 << 15, [=](int begin, int end) {
    constexpr int kBlock = 32;  // most blocks lie within one segment, and need one look-up
    for (; begin + kBlock <= end; begin += kBlock) {
      const int32_t *old = &labels[begin], first = *old, value = table[first];
      int32_t differs = 0, *renamed = &result[begin];
      for (int i = 0; i < kBlock; ++i) differs |= old[i] ^ first;
      if (differs) {
        for (int i = 0; i < kBlock; ++i) renamed[i] = table[old[i]];
      } else {
        std::fill_n(renamed, kBlock, value);
      }
    }
    for (int i = begin; i < end; ++i) result[i] = table[labels[i]];
  });
}

std::vector<int32_t> number_within_mask(Image<int32_t> labels, int count, Image<const uint8_t> mask) {
  Buffer<int32_t> numbers(count, 0);
  std::vector<int32_t> old_labels;
  for (int i = 0, size = labels.size(); i < size; ++i) {
    int32_t& number = numbers[labels[i]];
    if (number == 0 && mask[i]) {
      old_labels.push_back(labels[i]);
      number = static_cast<int32_t>(old_labels.size());
    }
    labels[i] = mask[i] ? number : 0;
  }
  return old_labels;
}

}  // namespace rgbdseg
