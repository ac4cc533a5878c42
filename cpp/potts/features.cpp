#include "potts/features.hpp"

#include <limits>
#include <memory>
#include <numeric>

#include "grid/depth.hpp"
#include "potts/sources.hpp"

namespace rgbdseg::potts {
namespace {

constexpr int kPitch = Tile::kPitch, kOwnSize = Tile::kRows * kPitch;

// One column of a block's table. It is zero beyond the levels [first, last].
struct Channel {
  std::vector<float> at_level;
  int first, last;
};

std::vector<Channel> list_channels(Image<const float> table) {
  std::vector<Channel> channels;
  for (int c = 0; c < table.width; ++c) {
    Channel channel{std::vector<float>(table.height), 0, table.height - 1};
    for (int level = 0; level < table.height; ++level) channel.at_level[level] = table(c, level);
    while (channel.first < channel.last && channel.at_level[channel.first] == 0) ++channel.first;
    while (channel.first < channel.last && channel.at_level[channel.last] == 0) --channel.last;
    channels.push_back(std::move(channel));
  }
  return channels;
}

struct Total {
  double sum = 0, count = 0;
};

// Sums the squared differences along the bonds of a tile, one component of the features after another.
class TileDistances {
 public:
  TileDistances(const Frame& frame, const Features& features, float median)
      : sources_(frame, features.max_slope, median),
        side_(features.smoothing > 0 ? fast_exp(-0.5f / square(features.smoothing)) : 0.f),
        holes_matter_(std::any_of(features.blocks.begin(), features.blocks.end(), uses_depth)) {}

  void move_to(const Tile& tile) {
    tile_ = tile;
    sources_.move_to(tile);
    std::memset(squares_, 0, sizeof squares_);
    int depths = 0;
    for (int i = 0; i < Tile::kSize; ++i) depths += sources_.valid[i] > 0;
    has_depth_ = depths > 0;
    // Beside holes, the smoothing is normalised by the weight of the pixels that have depth.
    if (has_depth_) blur(sources_.valid, normaliser_, [](int, float sum) { return 1 / greater(sum, 1e-6f); });
  }

  // Components that are zero throughout the tile are skipped, which most channels of a slope are.
  void add(const FeatureBlock& block, const std::vector<Channel>& channels) {
    if (uses_depth(block) && !has_depth_) return;
    sources_.measure(block);
    const Tile::Values<float>&value = sources_.value, &gain = sources_.gain;
    if (channels.empty()) return add_component(block, [&](int i) { return value[i] * gain[i]; });

    const float low = block.low, top = block.table.height - 1.f, per_unit = top / (block.high - low);
    levels_.fill([&](int i) { return static_cast<int>(clamp((value[i] - low) * per_unit, 0, top) + 0.5f); });
    int lowest = block.table.height, highest = 0;
    for (int i = 0; i < Tile::kSize; ++i)
      lowest = std::min(lowest, levels_[i]), highest = std::max(highest, levels_[i]);
    for (const Channel& channel : channels) {
      if (channel.last < lowest || channel.first > highest) continue;
      add_component(block, [&, at = channel.at_level.data()](int i) { return at[levels_[i]] * gain[i]; });
    }
  }

  void write(Image<const uint8_t> mask, BondMap<float> distances, Total& total) {
    tile_.load(mask, mask_);
    Tile::Values<float>& inside = column_sums_;
    inside.fill([&](int i) { return mask_[i] ? 1.f : 0.f; });
    const Tile::Values<float>& valid = sources_.valid;
    const float across_hole = holes_matter_ ? -1.f : 1.f;
    const int rows = std::min(Tile::kRows, tile_.height - tile_.top),
              columns = std::min(Tile::kColumns, tile_.width - tile_.left);
    // Per column, so that the order of the sums is the same at any vector width.
    float sums[kPitch] = {}, counts[kPitch] = {}, row[kPitch];
    for (int d = 0; d < kDirections; ++d) {
      for (int y = 0; y < rows; ++y) {
        const float *of_color = &squares_[0][d][y * kPitch], *of_depth = &squares_[1][d][y * kPitch];
        const int here = Tile::kFirstOwn + y * kPitch, there = here + step(d);
        RGBDSEG_SIMD
        for (int x = 0; x < kPitch; ++x) {
          const float depths = valid[here + x] + valid[there + x], depth_part = of_depth[x];
          const float distance = std::sqrt(of_color[x] + (depths == 2 ? depth_part : 0.f));
          const float sign = depths == 1 ? across_hole : 1.f, exists = inside[here + x] * inside[there + x];
          row[x] = exists > 0 ? sign * distance : std::numeric_limits<float>::infinity();
          const float counted = sign * exists > 0 ? 1.f : 0.f;
          sums[x] += counted * distance, counts[x] += counted;
        }
        std::copy_n(row + Tile::kMargin, columns, distances.row(tile_.top + y, d) + tile_.left);
      }
    }
    for (int x = Tile::kMargin; x < Tile::kMargin + columns; ++x)
      total.sum += sums[x], total.count += counts[x];
  }

 private:
  static constexpr int step(int direction) { return kOffsets[direction].y * kPitch + kOffsets[direction].x; }

  template <class F>
  void blur(const Tile::Values<float>& values, Tile::Values<float>& result, const F& finish) {
    const float side = side_;
    Tile::Values<float>& sums = column_sums_;
    sums.fill([&](int i) { return values[i] + side * (values[i - kPitch] + values[i + kPitch]); }, kPitch,
              Tile::kSize - kPitch);
    result.fill([&](int i) { return finish(i, sums[i] + side * (sums[i - 1] + sums[i + 1])); }, kPitch,
                Tile::kSize - kPitch);
  }

  template <class F>
  void add_component(const FeatureBlock& block, const F& value_at) {
    component_.fill(value_at);
    if (uses_depth(block)) {
      blur(component_, component_, [&](int i, float sum) { return sum * normaliser_[i]; });
    } else {
      blur(component_, component_, [full = 1 / square(1 + 2 * side_)](int, float sum) { return sum * full; });
    }
    const float* smooth = &component_[Tile::kFirstOwn];
    auto& squares = squares_[uses_depth(block)];
    RGBDSEG_SIMD
    for (int i = 0; i < kOwnSize; ++i) {
      const float here = smooth[i];
      RGBDSEG_UNROLL
      for (int d = 0; d < kDirections; ++d) squares[d][i] += square(here - smooth[i + step(d)]);
    }
  }

  TileSources sources_;
  const float side_;
  const bool holes_matter_;
  Tile tile_{};
  bool has_depth_ = false;
  Tile::Values<uint8_t> mask_;
  Tile::Values<int32_t> levels_;
  Tile::Values<float> component_, column_sums_, normaliser_;
  alignas(64) float squares_[2][kDirections][kOwnSize];  // of colour and of depth
};

}  // namespace

float bond_distances(const Frame& frame, Image<const uint8_t> mask, const Features& features,
                     BondMap<float> distances, ThreadPool& pool) {
  const float median = median_depth(frame.depth);
  std::vector<std::vector<Channel>> channels;
  for (const FeatureBlock& block : features.blocks) channels.push_back(list_channels(block.table));
  std::vector<Total> bands(ceil_div(mask.height, Tile::kRows));
  pool.for_ranges(mask.height, Tile::kRows, [&](int top, int) {
    const auto tile = std::make_unique<TileDistances>(frame, features, median);
    Total total;
    for (int left = 0; left < mask.width; left += Tile::kColumns) {
      tile->move_to({left, top, mask.width, mask.height});
      for (size_t b = 0; b < channels.size(); ++b) tile->add(features.blocks[b], channels[b]);
      tile->write(mask, distances, total);
    }
    bands[top / Tile::kRows] = total;
  });
  Total total;
  for (const Total& band : bands) total.sum += band.sum, total.count += band.count;
  return static_cast<float>(total.sum / std::max(total.count, 1.0));
}

}  // namespace rgbdseg::potts
