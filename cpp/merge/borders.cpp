#include "merge/borders.hpp"

#include "grid/sieve.hpp"
#include "merge/crossings.hpp"

namespace rgbdseg::merge {
namespace {

constexpr int kTileRowsPerBand = 3;
// Touching macropixels start at most two cells apart, which leaves 12 that come later in raster order.
constexpr int kSlots = 12;
// A row's crossings are summed in runs of this many pixels: first those to the right, and then those
// downwards.
constexpr int kRun = 64;
constexpr int kLanes = Crossings::kLanes;

class Collector {
 public:
  Collector(const Surface& surface, const Macropixels& macropixels)
      : surface_(surface),
        macropixels_(macropixels),
        slots_(static_cast<size_t>(macropixels.size()) * kSlots, nullptr) {}

  // Adds to the borders that a neighbouring band began, and shrinks `borders` to the new ones.
  void collect(int begin, int end, Buffer<Border>& borders) const {
    const Buffer<int32_t> crossings(2 * static_cast<size_t>(end - begin) * surface_.width + kLanes);
    prefetch(surface_.pixels.row(begin + 1 - Crossings::kReach),
             (2 * Crossings::kReach - 1) * surface_.pixels.pitch);
    const int count = find_crossings(begin, end, crossings.data());
    std::fill_n(&crossings[count], kLanes, 0);
    Border* unused = borders.data();
    for (int first = 0; first < count; first += kLanes)
      collect_lanes(&crossings[first], std::min(kLanes, count - first), unused);
    borders.shrink(unused - borders.data());
  }

 private:
  int find_crossings(int begin, int end, int32_t* crossings) const {
    const Plane<int32_t>& index = macropixels_.index;
    const int width = index.width, places = 2 * kRun * ceil_div(width, kRun);
    const Buffer<uint8_t> flags(places, 0);
    const Sieve sieve(places);
    int count = 0;
    for (int y = begin; y < end; ++y) {
      prefetch(surface_.behind.row(y), width), prefetch(index.row(y + 2), width);
      for (int first = 0; first < width; first += kRun) {
        for (const int down : {0, 1}) {
          const int32_t *own = &index(first, y), *other = own + (down ? index.pitch : 1);
          uint8_t* crosses = &flags[2 * first + down * kRun];
          const int length = std::min(kRun, width - first);
          RGBDSEG_SIMD
          for (int i = 0; i < length; ++i) crosses[i] = (own[i] != other[i]) & ((own[i] | other[i]) >= 0);
        }
      }
      const int row = y * index.pitch;
      for (const uint32_t place : sieve(0, places, [crosses = flags.data()](int i) { return crosses[i]; }))
        crossings[count++] = 2 * (row + place / (2 * kRun) * kRun + place % kRun) + place / kRun % 2;
    }
    return count;
  }

  void collect_lanes(const int32_t* crossings, int count, Border*& unused) const {
    const int pitch = macropixels_.index.pitch, columns = macropixels_.columns;
    // Rows come into reach in order, but the loads within them jump about too much for the CPU to notice.
    const Plane<GridPixel>& pixels = surface_.pixels;
    const int ahead = (crossings[0] >> 1) + Crossings::kReach * pitch + 2 * kRun;
    if (ahead < pixels.height * pitch) prefetch(pixels.row(0) + ahead, kRun + kRun / 4);
    prefetch(unused + kLanes / 4, kLanes / 3);  // about so many crossings begin a border
    Crossings lanes;
    lanes.load(surface_, macropixels_, crossings);
    auto &own = lanes.owners[0], &other = lanes.owners[1];
    alignas(64) int32_t slot_of[kLanes];
    const float noise = surface_.noise, per_focal = 1 / surface_.camera.fx;
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) {
      lanes.measure(l, crossings[l] & 1, own[l] < other[l] ? 1.f : -1.f, noise, per_focal);
      const int a = own[l] < other[l] ? own[l] : other[l], gap = own[l] + other[l] - 2 * a;
      const int rows_down = (gap > 2) + (gap > columns + 2);
      slot_of[l] = a * kSlots + gap - 1 - rows_down * (columns > 5 ? columns - 5 : 0);
      own[l] = a, other[l] = a + gap;
    }
    alignas(64) Crossings::Measures measures[kLanes];
    lanes.measures.store([&](int l) { return &measures[l]; });

    // Most borders are known by now, and the others are looked up again.
    Border* targets[kLanes];
    int unknown[kLanes], found = 0;
    for (int l = 0; l < count; ++l) unknown[found] = l, found += !(targets[l] = slots_[slot_of[l]]);
    for (int k = 0; k < found; ++k) {
      const int l = unknown[k];
      Border*& slot = slots_[slot_of[l]];
      if (!slot) {
        slot = unused++;
        std::fill_n(slot->sums, kPixelMeasures, 0.f);
        slot->a = own[l], slot->b = other[l];
      }
      targets[l] = slot;
    }
    for (int l = 0; l < count; ++l) {
      float* sums = targets[l]->sums;
      RGBDSEG_SIMD
      for (int m = 0; m < kPixelMeasures; ++m) sums[m] += measures[l][m];
    }
  }

  const Surface& surface_;
  const Macropixels& macropixels_;
  Buffer<Border*> slots_;
};

}  // namespace

std::vector<Buffer<Border>> measure_borders(const Surface& surface, const Macropixels& macropixels,
                                            ThreadPool& pool) {
  const Collector collector(surface, macropixels);
  const int rows = kTileRowsPerBand * macropixels.cell, count = ceil_div(surface.height, rows);
  // Made by the thread that will free them, which then has them for the next frame.
  std::vector<Buffer<Border>> bands;
  for (int band = 0; band < count; ++band)
    bands.emplace_back(static_cast<size_t>(macropixels.columns) * (kTileRowsPerBand + 2) * kSlots);
  // Only neighbouring bands share borders, so the even ones can run at once, and then the odd.
  for (const int parity : {0, 1}) {
    pool.for_ranges((count + 1 - parity) / 2, 1, [&](int half, int) {
      const int band = 2 * half + parity;
      collector.collect(band * rows, std::min(surface.height, (band + 1) * rows), bands[band]);
    });
  }
  return bands;
}

}  // namespace rgbdseg::merge
