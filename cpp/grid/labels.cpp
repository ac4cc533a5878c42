#include "grid/labels.hpp"

#include "grid/union_find.hpp"

namespace rgbdseg {

void relabel(Image<const int32_t> labels, const int32_t* table, Image<int32_t> result, ThreadPool& pool) {
  pool.for_ranges(labels.size(), 1 << 15, [=](int begin, int end) {
    RGBDSEG_SIMD
    for (int i = begin; i < end; ++i) result[i] = table[labels[i]];
  });
}

int number_pieces(Image<int32_t> values) {
  const int width = values.width;
  Buffer<int32_t> run_starts(values.size());
  for (int first = 0; first < values.size(); first += width) {
    for (int i = first, start = first; i < first + width; ++i)
      run_starts[i] = start = values[i] == values[start] ? start : i;
  }
  UnionFind sets(std::move(run_starts));
  for (int y = 1; y < values.height; ++y) {
    const int32_t *row = values.row(y), *above = values.row(y - 1);
    for (int x = 0, joined = 0; x < width; ++x) {
      const bool same = row[x] == above[x];
      if (same && !(joined && row[x] == row[x - 1])) sets.unite(y * width + x, (y - 1) * width + x);
      joined = same;
    }
  }
  return sets.number(values.data);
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
