// The passes of k-means follow each other down the grid, one row of tiles apart, so that the pixels are still
// in the cache for the later ones.
#include "merge/macropixels.hpp"

#include "merge/tiles.hpp"

namespace rgbdseg::merge {
namespace {

using namespace tiles;

constexpr int kPasses = 3;
constexpr int kLeastBand = 8;  // rows of centres; a band repeats some of its neighbours' work

class Clustering {
 public:
  Clustering(const Surface& surface, const Macropixels& result)
      : surface_(surface),
        result_(result),
        cell_(result.cell),
        chunks_(ceil_div(result.columns - 1, kLanes)),
        pitch_((chunks_ + 1) * kLanes),
        pixels_(static_cast<size_t>(kPasses) * chunks_ * cell_ * cell_),
        solid_(static_cast<size_t>(kPasses) * chunks_),
        centres_(pitch_, kPasses * 2 * kCentreChannels) {}

  // Makes the macropixels of these rows of centres, and the indices of the tiles below them.
  void run(int begin, int end, ThreadPool& pool) {
    const int first = std::max(begin - kPasses, 0);
    start_centres(first);
    for (int front = first; front < end + kPasses - 1; ++front) {
      pool.poll();
      if (front < result_.rows - 1) vectorized([&] { load_tiles(front); }), start_centres(front + 1);
      for (int pass = 0; pass < kPasses; ++pass) {
        const int j = front - pass;
        if (j < std::max(begin - kPasses + pass, 0) || j >= result_.rows) continue;
        if (pass < kPasses - 1) {
          vectorized([&] { assign<false>(pass, j, false), total(pass, j), place_centres(pass + 1, j); });
          continue;
        }
        vectorized([&] { assign<true>(pass, j, j >= begin), total(pass, j); });
        for (int i = 0; j >= begin && i < result_.columns; ++i)
          result_.items[j * result_.columns + i] = describe(i, j);
      }
    }
  }

 private:
  size_t slot(int j, int chunk) const { return static_cast<size_t>(j % kPasses) * chunks_ + chunk; }
  Pixels* pixels(int j, int chunk) const { return &pixels_[slot(j, chunk) * cell_ * cell_]; }
  float* centres(int pass, int j) const { return centres_.row((2 * pass + j % 2) * kCentreChannels); }

  void load_tiles(int j) const {
    static constexpr GridPixel kBeyond{{}, kOutside, {}, 0};
    const int cell = cell_;
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      int32_t solid[kLanes] = {};
      for (int dy = 0; dy < cell; ++dy) {
        const int y = j * cell + dy, first = chunk * kLanes * cell;
        const int count = y < surface_.height ? surface_.width - first : 0;
        const GridPixel* row = &surface_.pixels(first, std::min(y, surface_.height));
        for (int dx = 0; dx < cell; ++dx) {
          Pixels& lanes = pixels(j, chunk)[dy * cell + dx];
          if (count >= kLanes * cell) {
            lanes.load([=](int l) { return row + dx + l * ptrdiff_t{cell}; });
          } else {
            lanes.load([=](int l) { return l * cell + dx < count ? row + l * cell + dx : &kBeyond; });
          }
        }
      }
      for (int n = 0; n < cell * cell; ++n) {
        const float* inverse_depth = pixels(j, chunk)[n].fields[kInverseDepth];
        RGBDSEG_SIMD
        for (int l = 0; l < kLanes; ++l) solid[l] |= inverse_depth[l] > 0;
      }
      solid_[slot(j, chunk)] = *std::max_element(solid, solid + kLanes);
    }
  }

  // A centre starts as one pixel, since a mean could straddle an edge.
  void start_centres(int j) const {
    const GridPixel* row = surface_.pixels.row(std::min(j * cell_, surface_.height - 1));
    to_lanes<Pixels::kFields>(
        pitch_, [&](int i) { return row + std::min(i * cell_, surface_.width - 1); },
        [&](int channel) { return total_.values.row(channel); });
    const float* inverse_depth = total_.values.row(kInverseDepth);
    int32_t *all = total_.tallies.row(0), *solid = total_.tallies.row(1);
    const int count = pitch_;
    RGBDSEG_SIMD
    for (int i = 0; i < count; ++i)
      all[i] = (inverse_depth[i] >= 0) * Tally::of(0, 0), solid[i] = (inverse_depth[i] > 0) * Tally::of(0, 0);
    vectorized([&] { place_centres(0, j); });
  }

  // Sums what the tiles above and below gave to a row of centres.
  void total(int pass, int j) const {
    const Sums& above = above_[pass];
    if (j == result_.rows - 1) total_.clear();
    if (j < result_.rows - 1) total_.add(corners_[0], corners_[1]);
    total_.add(total_, above);
    above.add(corners_[2], corners_[3]);
  }

  void place_centres(int pass, int j) const {
    const float* sum = total_.values.data;
    const int32_t* tallies = total_.tallies.data;
    float* centre = centres(pass, j);
    const int p = pitch_, cell = cell_;
    const Pinhole camera = surface_.camera;
    const auto place = [=](int i) {
      const Tally all(tallies[i]), solid(tallies[p + i]);
      const float per_pixel = 1 / greater(all.count, 1), per_solid = 1 / greater(solid.count, 1);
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
      centre[kInverseDepth * p + i] = inverse_depth - (slope_x * solid.x + slope_y * solid.y) * per_solid;
      centre[kNx * p + i] = nx, centre[kNy * p + i] = ny, centre[kNz * p + i] = nz;
      centre[kSlopeX * p + i] = slope_x, centre[kSlopeY * p + i] = slope_y;
      centre[kAtX * p + i] = all.x * per_pixel, centre[kAtY * p + i] = all.y * per_pixel;
      centre[kHasDepth * p + i] = 2 * solid.count > all.count ? 1.f : 0.f;
      centre[kPenalty * p + i] = all.count > 0 ? 0.f : kUnborn;
    };
    RGBDSEG_SIMD
    for (int i = 0; i < p; ++i) place(i);
  }

  template <bool kLast>
  void assign(int pass, int j, bool keep) const {
    if (j == result_.rows - 1) return;  // the last centres have no tiles below them
    const Sample& sample = kLast ? whole_ : half_;
    alignas(64) Centres around[kCorners];
    alignas(64) Choices choices[kMostPixels];
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      for (int corner = 0; corner < kCorners; ++corner) {
        const float* first = centres(pass, j + (corner >> 1)) + chunk * kLanes + (corner & 1);
        for (int channel = 0; channel < kCentreChannels; ++channel) {
          const float* values = first + channel * pitch_;
          RGBDSEG_SIMD
          for (int l = 0; l < kLanes; ++l) around[corner][channel][l] = values[l];
        }
      }
      const Pixels* tile = pixels(j, chunk);
      const bool solid = solid_[slot(j, chunk)];
      solid ? choose<true>(surface_, cell_, sample, tile, around, choices)
            : choose<false>(surface_, cell_, sample, tile, around, choices);
      for (int corner = 0; corner < kCorners; ++corner) {
        const int first = chunk * kLanes + (corner & 1);
        sum_chosen<false, kLast>(sample, sample.count, tile, choices, corner, corners_[corner], first);
        sum_chosen<true, kLast>(sample, solid * sample.count, tile, choices, corner, corners_[corner], first);
      }
      if (keep) write_indices(j, chunk, choices);
    }
    for (int y = j * cell_; keep && y < std::min((j + 1) * cell_, surface_.height); ++y)
      result_.index.fill_margin(y, -1);
  }

  void write_indices(int j, int chunk, Choices* choices) const {
    const int columns = result_.columns, cell = cell_, origin = j * columns + chunk * kLanes;
    for (int n = 0; n < cell * cell; ++n) {
      RGBDSEG_SIMD
      for (int l = 0; l < kLanes; ++l) {
        const int corner = choices[n][l];
        choices[n][l] = corner < 0 ? -1 : origin + l + (corner > 1 ? columns - 2 : 0) + corner;
      }
    }
    const int first = chunk * kLanes * cell;
    for (int dy = 0; dy < std::min(cell, surface_.height - j * cell); ++dy) {
      int32_t* row = &result_.index(first, j * cell + dy);
      for (int dx = 0; dx < cell; ++dx) {
        const int32_t* indices = choices[dy * cell + dx];
        if (first + kLanes * cell <= surface_.width) {
          RGBDSEG_UNROLL
          for (int l = 0; l < kLanes; ++l) row[l * cell + dx] = indices[l];
        } else {
          for (int l = 0; first + l * cell + dx < surface_.width; ++l) row[l * cell + dx] = indices[l];
        }
      }
    }
  }

  Macropixel describe(int i, int j) const {
    const auto sum = [&](int channel) { return total_.values(i, channel); };
    const Tally all(total_.tallies(i, 0)), solid(total_.tallies(i, 1));
    Macropixel m{};
    m.area = all.count;
    const float per_pixel = 1 / greater(m.area, 1);
    m.x = i * cell_ + all.x * per_pixel, m.y = j * cell_ + all.y * per_pixel;
    m.color = Float3{sum(kLight), sum(kRed), sum(kYellow)} * per_pixel;
    m.texture = std::sqrt(greater(sum(kLight2) * per_pixel - square(m.color.x), 0));
    // A few pixels with depth at the rim of a hole are more often wrong than right.
    if (3 * solid.count <= m.area) return m;
    m.solid = solid.count;
    const float per_solid = 1 / m.solid;
    m.point = surface_.ray(i * cell_ + solid.x * per_solid, j * cell_ + solid.y * per_solid) *
              (m.solid / sum(kInverseDepth));
    const Float3 normal = Float3{sum(kNx), sum(kNy), sum(kNz)} * per_solid;
    m.normal = unit(normal);
    m.bend = std::sqrt(greater(1 - dot(normal, normal), 0));
    m.roughness = sum(kResidual) * per_solid / surface_.noise;
    return m;
  }

  const Surface& surface_;
  const Macropixels& result_;
  const int cell_, chunks_, pitch_;
  const Sample half_{cell_, false}, whole_{cell_, true};
  Buffer<Pixels> pixels_;  // the rows of tiles that the passes are at
  Buffer<uint8_t> solid_;  // whether each chunk of those has any depth
  Raster<float> centres_;  // the rows above and below each of those
  const Sums corners_[kCorners] = {Sums(pitch_), Sums(pitch_), Sums(pitch_), Sums(pitch_)};
  const Sums above_[kPasses] = {Sums(pitch_), Sums(pitch_), Sums(pitch_)};
  const Sums total_{pitch_};
};

}  // namespace

Macropixels make_macropixels(const Surface& surface, int cell, ThreadPool& pool) {
  const int columns = ceil_div(surface.width, cell) + 1, rows = ceil_div(surface.height, cell) + 1;
  Macropixels result{
      cell, columns, rows, Buffer<Macropixel>(columns * rows), {surface.width, surface.height}};
  // Where the bands are cut changes nothing in the result.
  const int band = std::max(kLeastBand, ceil_div(rows, pool.size()));
  pool.for_each(ceil_div(rows, band), [&](int i) {
    Clustering(surface, result).run(i * band, std::min(rows, (i + 1) * band), pool);
  });
  return result;
}

}  // namespace rgbdseg::merge
