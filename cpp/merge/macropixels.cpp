// The grid is cut into square tiles with a centre at each corner, and a pixel chooses among its tile's
// four. Vector lanes hold the same pixel of 16 neighbouring tiles, so no step gathers or scatters.
#include "merge/macropixels.hpp"

namespace rgbdseg::merge {
namespace {

constexpr int kLanes = 16, kPasses = 3, kTileRowsPerTask = 3;

// Pixels carry the first channels. Sums over pixels carry all, with x and y counted from the centre's start.
enum Channel {
  kLight,
  kRed,
  kYellow,
  kInverseDepth,
  kNx,
  kNy,
  kNz,
  kResidual,
  kPixelChannels,
  kArea = kPixelChannels,
  kSolid,
  kX,
  kY,
  kSolidX,
  kSolidY,
  kLight2,
  kSums
};
// A centre has means in the channels before kResidual, and then these.
enum { kSlopeX = kResidual, kSlopeY, kAtX, kAtY, kHasDepth, kPenalty, kCentreChannels };

constexpr float kUnborn = 1e6f;  // the distance to a centre that has no pixels

// Half the pixels, as on a chessboard, are enough to move the centres.
template <bool kLast>
constexpr int column_step() {
  return kLast ? 1 : 2;
}
template <bool kLast>
int first_column(int row) {
  return kLast ? 0 : row % 2;
}

class Clustering {
 public:
  Clustering(const Surface& surface, int cell)
      : surface_(surface),
        cell_(cell),
        tile_columns_(ceil_div(surface.width, cell)),
        tile_rows_(ceil_div(surface.height, cell)),
        chunks_(ceil_div(tile_columns_, kLanes)),
        pitch_((chunks_ + 1) * kLanes),
        pixels_(static_cast<size_t>(tile_rows_) * chunks_ * cell * cell * kPixelChannels * kLanes),
        sums_(static_cast<size_t>(tile_rows_ + 1) * 2 * kSums * pitch_),
        centres_(static_cast<size_t>(tile_rows_ + 1) * kCentreChannels * pitch_) {}

  Macropixels run(ThreadPool& pool) {
    Macropixels result{cell_, tile_columns_ + 1, tile_rows_ + 1, {}, {surface_.width, surface_.height}};
    result.items = Buffer<Macropixel>(result.size());
    for (int pass = 0; pass < kPasses; ++pass) {
      pool.for_ranges(result.rows, 4 * kTileRowsPerTask, [&](int begin, int end) {
        for (int j = begin; j < end; ++j) {
          pass == 0 ? sample_start(j) : total(j);
          place_centres(j);
        }
      });
      pool.for_ranges(tile_rows_, kTileRowsPerTask, [&](int begin, int end) {
        for (int j = begin; j < end; ++j) {
          if (pass == 0) transpose(j);
          pass < kPasses - 1 ? assign<false>(j, result) : assign<true>(j, result);
        }
      });
    }
    pool.for_ranges(result.rows, 4 * kTileRowsPerTask, [&](int begin, int end) {
      for (int j = begin; j < end; ++j) {
        total(j);
        for (int i = 0; i < result.columns; ++i) result.items[j * result.columns + i] = describe(i, j);
      }
    });
    return result;
  }

 private:
  using Lanes = float[kLanes];

  const Plane<float>& plane(int channel) const {
    const Surface& s = surface_;
    const Plane<float>* planes[] = {&s.light,     &s.red,       &s.yellow,    &s.inverse_depth,
                                    &s.normals.x, &s.normals.y, &s.normals.z, &s.normals.residual};
    return *planes[channel];
  }
  Lanes* pixels(int j, int chunk, int dx, int dy) const {
    const size_t tile = static_cast<size_t>(j) * chunks_ + chunk;
    return reinterpret_cast<Lanes*>(pixels_.data()) + ((tile * cell_ + dy) * cell_ + dx) * kPixelChannels;
  }
  // Half 0 of a row of centres sums the tiles below it, and half 1 those above.
  float* sums(int j, int half) const { return &sums_[(static_cast<size_t>(j) * 2 + half) * kSums * pitch_]; }
  float* centres(int j) const { return &centres_[static_cast<size_t>(j) * kCentreChannels * pitch_]; }

  void transpose(int j) const {
    for (int dy = 0; dy < cell_; ++dy) {
      const int y = j * cell_ + dy, width = y < surface_.height ? surface_.width : 0;
      for (int channel = 0; channel < kPixelChannels; ++channel) {
        const float *row = plane(channel).row(std::min(y, surface_.height - 1)),
                    blank = channel == kInverseDepth ? kOutside : 0;
        for (int chunk = 0; chunk < chunks_; ++chunk) {
          const bool whole = (chunk + 1) * kLanes * cell_ <= width;
          for (int dx = 0; dx < cell_; ++dx) {
            float* out = pixels(j, chunk, dx, dy)[channel];
            const int first = chunk * kLanes * cell_ + dx;
            if (whole) {
              for (int l = 0; l < kLanes; ++l) out[l] = row[first + l * cell_];
            } else {
              for (int l = 0; l < kLanes; ++l)
                out[l] = first + l * cell_ < width ? row[first + l * cell_] : blank;
            }
          }
        }
      }
    }
  }

  // A centre starts as one pixel, since a mean could straddle an edge.
  void sample_start(int j) const {
    float* sum = sums(j, 0);
    std::fill_n(sum, kSums * pitch_, 0.f);
    const int y = std::min(j * cell_, surface_.height - 1);
    for (int channel = 0; channel < kResidual; ++channel) {
      const float* row = plane(channel).row(y);
      for (int i = 0; i <= tile_columns_; ++i)
        sum[channel * pitch_ + i] = row[std::min(i * cell_, surface_.width - 1)];
    }
    for (int i = 0; i <= tile_columns_; ++i) {
      sum[kArea * pitch_ + i] = sum[kInverseDepth * pitch_ + i] >= 0;
      sum[kSolid * pitch_ + i] = sum[kInverseDepth * pitch_ + i] > 0;
    }
  }

  void total(int j) const {
    float *sum = sums(j, 0), *other = sums(j, 1);
    if (j == tile_rows_) std::fill_n(sum, kSums * pitch_, 0.f);
    if (j == 0) return;
    RGBDSEG_SIMD
    for (int i = 0; i < kSums * pitch_; ++i) sum[i] += other[i];
  }

  void place_centres(int j) const {
    const float* sum = sums(j, 0);
    float* centre = centres(j);
    const int p = pitch_, cell = cell_;
    const Pinhole camera = surface_.camera;
    RGBDSEG_SIMD
    for (int i = 0; i < p; ++i) {
      const float area = sum[kArea * p + i], solid = sum[kSolid * p + i];
      const float per_pixel = 1 / greater(area, 1), per_solid = 1 / greater(solid, 1);
      const float x = sum[kX * p + i] * per_pixel, y = sum[kY * p + i] * per_pixel;
      const float nx = sum[kNx * p + i] * per_solid, ny = sum[kNy * p + i] * per_solid,
                  nz = sum[kNz * p + i] * per_solid;
      const float inverse_depth = sum[kInverseDepth * p + i] * per_solid;
      const float facing =
          nx * (i * cell - camera.cx) / camera.fx + ny * (j * cell - camera.cy) / camera.fy + nz;
      const float rate = inverse_depth / lesser(facing, -0.15f);
      const float slope_x = rate * nx / camera.fx, slope_y = rate * ny / camera.fy;
      RGBDSEG_UNROLL
      for (int channel = kLight; channel <= kYellow; ++channel)
        centre[channel * p + i] = sum[channel * p + i] * per_pixel;
      centre[kInverseDepth * p + i] =
          inverse_depth - (slope_x * sum[kSolidX * p + i] + slope_y * sum[kSolidY * p + i]) * per_solid;
      centre[kNx * p + i] = nx, centre[kNy * p + i] = ny, centre[kNz * p + i] = nz;
      centre[kSlopeX * p + i] = slope_x, centre[kSlopeY * p + i] = slope_y;
      centre[kAtX * p + i] = x, centre[kAtY * p + i] = y;
      centre[kHasDepth * p + i] = 2 * solid > area ? 1.f : 0.f;
      centre[kPenalty * p + i] = area > 0 ? 0.f : kUnborn;
    }
  }

  // Writes each lane's corner, 0 to 3, or -1 outside the mask.
  void choose(const Lanes* pixel, const float* upper, int dx, int dy, float* choice) const {
    const int p = pitch_, cell = cell_;
    const float space_weight = 1.f / (cell * cell), noise = 2.5f * surface_.noise,
                slack = 0.5f / surface_.camera.fx;
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) {
      const float inverse_depth = pixel[kInverseDepth][l], has_depth = inverse_depth > 0 ? 1.f : 0.f;
      const float plane_weight = 1 / square(noise + slack * std::abs(inverse_depth));
      float least = 4 * kUnborn, best = 0;
      RGBDSEG_UNROLL
      for (int corner = 0; corner < 4; ++corner) {
        const float* c = upper + (corner >> 1) * kCentreChannels * p + (corner & 1);
        const float x = static_cast<float>(dx - (corner & 1) * cell),
                    y = static_cast<float>(dy - (corner >> 1) * cell);
        const auto gap = [&](int channel) { return square(pixel[channel][l] - c[channel * p + l]); };
        const float color =
            lesser(gap(kLight) * kLightWeight + (gap(kRed) + gap(kYellow)) * kChromaWeight, kMostColor);
        const float off_plane =
            inverse_depth - (c[kInverseDepth * p + l] + c[kSlopeX * p + l] * x + c[kSlopeY * p + l] * y);
        const float shape = lesser(square(off_plane) * plane_weight, kMostPlane) +
                            (gap(kNx) + gap(kNy) + gap(kNz)) * kNormalWeight;
        const float space = square(x - c[kAtX * p + l]) + square(y - c[kAtY * p + l]);
        const float distance =
            color + space * space_weight + c[kPenalty * p + l] +
            (has_depth == c[kHasDepth * p + l] ? shape * has_depth : kHolePenalty + 3 * has_depth);
        best = distance < least ? static_cast<float>(corner) : best;
        least = lesser(distance, least);
      }
      choice[l] = inverse_depth < 0 ? -1.f : best;
    }
  }

  // Adds the pixels that chose one corner to its sums.
  template <bool kLast>
  void accumulate(int j, int chunk, int corner, const Lanes* choices) const {
    const int p = pitch_, cell = cell_;
    const Lanes* pixel = pixels(j, chunk, 0, 0);
    constexpr int kHalf = kLanes / 2;  // keeps the sums in registers
    for (int first = 0; first < kLanes; first += kHalf) {
      alignas(64) float sum[kSums][kHalf] = {};
      for (int dy = 0; dy < cell; ++dy) {
        for (int dx = first_column<kLast>(dy); dx < cell; dx += column_step<kLast>()) {
          const int n = dy * cell + dx;
          const float x = static_cast<float>(dx - (corner & 1) * cell),
                      y = static_cast<float>(dy - (corner >> 1) * cell);
          const Lanes* values = pixel + n * kPixelChannels;
          RGBDSEG_SIMD
          for (int l = 0; l < kHalf; ++l) {
            const float mine = choices[n][first + l] == static_cast<float>(corner) ? 1.f : 0.f;
            const float solid = values[kInverseDepth][first + l] > 0 ? mine : 0.f;
            RGBDSEG_UNROLL
            for (int channel = 0; channel < (kLast ? kPixelChannels : kResidual); ++channel)
              sum[channel][l] += mine * values[channel][first + l];
            sum[kArea][l] += mine, sum[kSolid][l] += solid;
            sum[kX][l] += mine * x, sum[kY][l] += mine * y, sum[kSolidX][l] += solid * x,
                sum[kSolidY][l] += solid * y;
            if (kLast) sum[kLight2][l] += mine * square(values[kLight][first + l]);
          }
        }
      }
      float* out = sums(j + (corner >> 1), corner >> 1) + chunk * kLanes + (corner & 1) + first;
      RGBDSEG_UNROLL
      for (int channel = 0; channel < kSums; ++channel) {
        RGBDSEG_SIMD
        for (int l = 0; l < kHalf; ++l) out[channel * p + l] += sum[channel][l];
      }
    }
  }

  template <bool kLast>
  void assign(int j, const Macropixels& result) const {
    std::fill_n(sums(j, 0), kSums * pitch_, 0.f);
    std::fill_n(sums(j + 1, 1), kSums * pitch_, 0.f);
    alignas(64) Lanes choices[kLargestCell * kLargestCell];
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      for (int dy = 0; dy < cell_; ++dy) {
        for (int dx = first_column<kLast>(dy); dx < cell_; dx += column_step<kLast>())
          choose(pixels(j, chunk, dx, dy), centres(j) + chunk * kLanes, dx, dy, choices[dy * cell_ + dx]);
      }
      for (int corner = 0; corner < 4; ++corner) accumulate<kLast>(j, chunk, corner, choices);
      if (kLast) write_indices(j, chunk, choices, result);
    }
    for (int y = j * cell_; kLast && y < std::min((j + 1) * cell_, surface_.height); ++y)
      result.index.fill_margin(y, -1);
  }

  void write_indices(int j, int chunk, const Lanes* choices, const Macropixels& result) const {
    const int columns = result.columns, cell = cell_;
    for (int dy = 0; dy < std::min(cell, surface_.height - j * cell); ++dy) {
      for (int dx = 0; dx < cell; ++dx) {
        int32_t indices[kLanes];
        RGBDSEG_SIMD
        for (int l = 0; l < kLanes; ++l) {
          const int corner = static_cast<int>(choices[dy * cell + dx][l]);
          indices[l] = corner < 0 ? -1 : (j + (corner >> 1)) * columns + chunk * kLanes + l + (corner & 1);
        }
        const int first = chunk * kLanes * cell + dx,
                  count = std::min(kLanes, ceil_div(surface_.width - first, cell));
        int32_t* row = result.index.row(j * cell + dy);
        for (int l = 0; l < count; ++l) row[first + l * cell] = indices[l];
      }
    }
  }

  Macropixel describe(int i, int j) const {
    const auto sum = [first = sums(j, 0) + i, this](int channel) { return first[channel * pitch_]; };
    Macropixel m{};
    m.area = sum(kArea);
    const float per_pixel = 1 / greater(m.area, 1);
    m.x = i * cell_ + sum(kX) * per_pixel, m.y = j * cell_ + sum(kY) * per_pixel;
    m.color = Float3{sum(kLight), sum(kRed), sum(kYellow)} * per_pixel;
    m.texture = std::sqrt(greater(sum(kLight2) * per_pixel - square(m.color.x), 0));
    // A few pixels with depth at the rim of a hole are more often wrong than right.
    if (3 * sum(kSolid) <= m.area) return m;
    m.solid = sum(kSolid);
    const float per_solid = 1 / m.solid;
    m.point = surface_.ray(i * cell_ + sum(kSolidX) * per_solid, j * cell_ + sum(kSolidY) * per_solid) *
              (m.solid / sum(kInverseDepth));
    const Float3 normal = Float3{sum(kNx), sum(kNy), sum(kNz)} * per_solid;
    m.normal = unit(normal);
    m.bend = std::sqrt(greater(1 - dot(normal, normal), 0));
    m.roughness = sum(kResidual) * per_solid / surface_.noise;
    return m;
  }

  const Surface& surface_;
  const int cell_, tile_columns_, tile_rows_, chunks_, pitch_;
  Buffer<float> pixels_, sums_, centres_;
};

}  // namespace

Macropixels make_macropixels(const Surface& surface, int cell, ThreadPool& pool) {
  return Clustering(surface, cell).run(pool);
}

}  // namespace rgbdseg::merge
