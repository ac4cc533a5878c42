#include "merge/borders.hpp"

#include <cstring>

namespace rgbdseg::merge {
namespace {

constexpr int kTileRowsPerBand = 3;
// Touching macropixels start at most two cells apart, which leaves 12 that come later in raster order.
constexpr int kSlots = 12;
constexpr int kRun = 64;

using Measures = float[kPixelMeasures][kRun];

float saturated(float x) { return x / (1 + std::abs(x)); }

// Measures each pixel of a run against the one `step` further on, to the right or below.
template <bool kDown>
void measure_run(const Surface& s, int first, int y, int count, Measures& out) {
  const int step = kDown ? s.light.pitch : 1;
  const float *light = &s.light(first, y), *red = &s.red(first, y), *yellow = &s.yellow(first, y);
  const float *inverse = &s.inverse_depth(first, y), *behind = &s.behind(first, y);
  const float *nx = &s.normals.x(first, y), *ny = &s.normals.y(first, y), *nz = &s.normals.z(first, y);
  const float noise = s.noise, per_focal = 1 / s.camera.fx;
  RGBDSEG_SIMD
  for (int i = 0; i < count; ++i) {
    const int before = i - step, j = i + step, after = j + step;
    const float solid = (inverse[i] > 0) & (inverse[j] > 0) ? 1.f : 0.f;
    const float across = inverse[j] - inverse[i], slope_a = inverse[i] - inverse[before],
                slope_b = inverse[after] - inverse[j];
    // Whatever lies between the slopes on the two sides is a crease, not a step.
    const float low = lesser(inverse[before] > 0 ? slope_a : 0.f, inverse[after] > 0 ? slope_b : 0.f);
    const float high = greater(inverse[before] > 0 ? slope_a : 0.f, inverse[after] > 0 ? slope_b : 0.f);
    const float pixel = std::abs(inverse[i]) * per_focal;
    const float excess = across - clamp(clamp(across, low, high), -4 * pixel, 4 * pixel);
    const float ahead = solid * saturated(-excess / (4 * noise + pixel));
    const float shadow = (behind[i] > 0) & (behind[j] > 0) ? 1 - solid : 0.f;
    const float shadow_ahead =
        shadow * saturated((behind[i] - behind[j]) / (4 * noise + 0.03f * std::abs(behind[i])));
    const float smooth = solid - std::abs(ahead);
    const float per_pixel = 1 / (pixel + 1e-9f);
    const float* facing = kDown ? ny : nx;
    const auto convexity = [&](int p, int q, float per_gap) {
      const float rise = clamp((inverse[p] - inverse[q]) * per_gap * per_pixel, -3, 3);
      const float turn = (facing[q] - facing[p] + (nz[q] - nz[p]) * rise) / (1 + 0.45f * std::abs(rise));
      return (inverse[p] > 0) & (inverse[q] > 0) ? turn * smooth : 0.f;
    };
    const auto chroma = [&](int p, int q) {
      return std::abs(red[p] - red[q]) + std::abs(yellow[p] - yellow[q]);
    };
    const float contrast = 8 / (light[i] + light[j] + 2 * kBlackLevel);
    out[kAhead][i] = ahead;
    out[kShadowAhead][i] = shadow_ahead;
    out[kHoleSide][i] = (inverse[j] > 0 ? 1.f : 0.f) - (inverse[i] > 0 ? 1.f : 0.f);
    out[kLighter][i] = (light[before] - light[after]) * contrast;
    out[kLength][i] = 1;
    out[kSolidLength][i] = solid;
    out[kJump][i] = std::abs(ahead);
    out[kShadowJump][i] = std::abs(shadow_ahead);
    out[kConvexity][i] = convexity(before, after, 1.f / 3);
    out[kFarConvexity][i] = convexity(i - 3 * step, j + 3 * step, 1.f / 7);
    const float crease = std::abs(nx[before] - nx[after]) + std::abs(ny[before] - ny[after]) +
                         std::abs(nz[before] - nz[after]);
    out[kCrease][i] = (inverse[before] > 0) & (inverse[after] > 0) ? crease * solid : 0.f;
    out[kLightStep][i] = lesser(std::abs(light[i] - light[j]) * contrast, 1.5f);
    out[kChromaStep][i] = lesser(chroma(i, j) * contrast, 1.5f);
    out[kWideStep][i] =
        lesser((std::abs(light[before] - light[after]) + chroma(before, after)) * contrast, 3);
    out[kDarkLine][i] =
        greater(lesser(light[before], light[after]) - lesser(light[i], light[j]), 0) * contrast;
    out[kPaleLine][i] =
        greater(greater(light[i], light[j]) - greater(light[before], light[after]), 0) * contrast;
  }
}

class Collector {
 public:
  Collector(const Surface& surface, const Macropixels& macropixels)
      : surface_(surface),
        macropixels_(macropixels),
        slots_(static_cast<size_t>(macropixels.size()) * kSlots, nullptr) {}

  // Adds to the borders that a neighbouring band began, and returns the new ones.
  Buffer<Border> collect(int begin, int end) const {
    Buffer<Border> borders(static_cast<size_t>(macropixels_.columns) * (kTileRowsPerBand + 2) * kSlots);
    Border* unused = borders.data();
    for (int y = begin; y < end; ++y) {
      for (int first = 0; first < surface_.width; first += kRun) {
        collect_run<false>(first, y, unused);
        collect_run<true>(first, y, unused);
      }
    }
    borders.shrink(unused - borders.data());
    return borders;
  }

 private:
  template <bool kDown>
  void collect_run(int first, int y, Border*& unused) const {
    const int count = std::min(kRun, surface_.width - first), columns = macropixels_.columns;
    const int32_t *own = &macropixels_.index(first, y), *next = own + (kDown ? macropixels_.index.pitch : 1);
    alignas(64) Measures measures;
    measure_run<kDown>(surface_, first, y, count, measures);
    alignas(64) int32_t slot_of[kRun], crossings[kRun];
    RGBDSEG_SIMD
    for (int i = 0; i < count; ++i) {
      const int a = own[i] < next[i] ? own[i] : next[i], gap = own[i] + next[i] - 2 * a;
      const int rows_down = (gap > 2) + (gap > columns + 2);
      slot_of[i] =
          (gap == 0) | (a < 0) ? -1 : a * kSlots + gap - 1 - rows_down * (columns > 5 ? columns - 5 : 0);
      RGBDSEG_UNROLL
      for (int m = 0; m < kSignedMeasures; ++m) measures[m][i] *= own[i] < next[i] ? 1.f : -1.f;
    }
    int found = 0;
    for (int i = 0; i < count; ++i) {
      crossings[found] = i;
      found += slot_of[i] >= 0;
    }
    for (int k = 0; k < found; ++k) {
      const int i = crossings[k];
      // Without a branch, which would be a coin toss.
      Border*& slot = slots_[slot_of[i]];
      std::memset(unused->sums, 0, sizeof(float) * kPixelMeasures);
      unused->a = std::min(own[i], next[i]), unused->b = std::max(own[i], next[i]);
      const bool is_new = slot == nullptr;
      slot = is_new ? unused : slot;
      unused += is_new;
      float* sums = slot->sums;
      RGBDSEG_SIMD
      for (int m = 0; m < kPixelMeasures; ++m) sums[m] += measures[m][i];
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
  std::vector<Buffer<Border>> bands(count);
  // Only neighbouring bands share borders, so the even ones can run at once, and then the odd.
  for (const int parity : {0, 1}) {
    pool.for_ranges((count + 1 - parity) / 2, 1, [&](int half, int) {
      const int band = 2 * half + parity;
      bands[band] = collector.collect(band * rows, std::min(surface.height, (band + 1) * rows));
    });
  }
  return bands;
}

}  // namespace rgbdseg::merge
