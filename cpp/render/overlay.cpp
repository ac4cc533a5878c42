#include "render/overlay.hpp"

#include <algorithm>

#include "grid/dispatch.hpp"
#include "grid/row_runs.hpp"

namespace rgbdseg::render {
namespace {

constexpr int kTintShare = 102;  // of 256

// The pixels of a row whose right or lower neighbour has another id.
void outline_row(Image<const int32_t> ids, int y, Rgb paint, Rgb* row) {
  constexpr int kBlock = 16;
  const int32_t *own = ids.row(y), *below = ids.row(std::min(y + 1, ids.height - 1));
  for (int begin = 0; begin < ids.width; begin += kBlock) {
    int32_t differs = begin + kBlock >= ids.width;
    if (!differs) {
      for (int x = begin; x < begin + kBlock; ++x) differs |= (own[x] ^ own[x + 1]) | (own[x] ^ below[x]);
    }
    for (int x = begin; differs && x < std::min(begin + kBlock, ids.width); ++x) {
      if (own[x] != own[std::min(x + 1, ids.width - 1)] || own[x] != below[x]) row[x] = paint;
    }
  }
}

}  // namespace

void draw_overlay(Image<const Rgb> color, Image<const int32_t> labels, Image<const int32_t> objects,
                  const Rgb* tints, Image<Rgb> picture) {
  vectorized([=] {
    std::vector<Run> runs;
    for (int y = 0; y < picture.height; ++y, runs.clear()) {
      Rgb* row = picture.row(y);
      uint8_t* mixed = reinterpret_cast<uint8_t*>(row);
      const uint8_t* own = reinterpret_cast<const uint8_t*>(color.row(y));
      const int size = 3 * picture.width;
      std::fill_n(mixed, size, uint8_t{0});
      append_runs(objects.row(y), y, objects.width, runs);
      for (const Run& run : runs) {
        if (run.label) std::fill(row + run.begin, row + run.end, tints[run.label]);
      }
      RGBDSEG_SIMD
      for (int i = 0; i < size; ++i)
        mixed[i] = static_cast<uint8_t>(
            static_cast<uint16_t>((256 - kTintShare) * own[i] + kTintShare * mixed[i] + 128) >> 8);
      outline_row(labels, y, {128, 128, 128}, row);
      outline_row(objects, y, {255, 255, 255}, row);
    }
  });
}

}  // namespace rgbdseg::render
