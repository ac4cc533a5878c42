#include "potts/features.hpp"

#include <limits>
#include <numeric>

#include "grid/depth.hpp"
#include "grid/math.hpp"

namespace rgbdseg::potts {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool uses_depth(const FeatureBlock& block) { return block.source >= Source::depth; }
int channel_count(const FeatureBlock& block) { return block.table.data ? block.table.width : 1; }

// Central where both neighbours have depth, one-sided where one has, and flat where none has.
float relative_difference(float before, float z, float after) {
  const float from = before > 0 ? before : z, to = after > 0 ? after : z;
  const float difference = (to - from) * ((before > 0) & (after > 0) ? 0.5f : 1.f) / z;
  return z > 0 ? difference : 0.f;
}

// Produces smoothed feature rows from top to bottom, holding only three rows of each component.
class FeatureRows {
 public:
  FeatureRows(const Frame& frame, const Features& features, float median)
      : frame_(frame), features_(features), median_(median), width_(frame.color.width), pitch_(width_ + 2) {
    for (const auto& block : features.blocks) {
      from_depth.insert(from_depth.end(), channel_count(block), uses_depth(block));
    }
    count_ = static_cast<int>(from_depth.size());
    side_ = features.smoothing > 0 ? fast_exp(-0.5f / square(features.smoothing)) : 0.f;
    // One more component, 1 where there is depth, normalises the smoothing beside holes.
    storage_ = Buffer<float>(static_cast<size_t>(5 * (count_ + 1) + kScratchRows) * pitch_, 0.f);
    levels_ = Buffer<int32_t>(width_);
  }

  std::vector<char> from_depth;

  void start_at(int y) {
    encode(y - 1);
    encode(y);
  }

  // Makes smooth(y, ...) available; rows must follow each other from the start.
  void advance(int y) {
    encode(y + 1);
    float* normaliser = smooth(y, count_);
    blur(y, count_, [](int, float sum) { return 1 / greater(sum, 1e-6f); });
    const float full = 1 / square(1 + 2 * side_);
    for (int c = 0; c < count_; ++c) {
      if (from_depth[c]) {
        blur(y, c, [=](int x, float sum) { return sum * normaliser[x]; });
      } else {
        blur(y, c, [=](int, float sum) { return sum * full; });
      }
    }
  }

  float* smooth(int y, int component) const { return slot((3 + (y & 1)) * (count_ + 1) + component); }

 private:
  enum Scratch { kValue, kGain, kDepth, kColumnSums, kScratchRows };

  float* slot(int index) const { return storage_.data() + static_cast<size_t>(index) * pitch_ + 1; }
  float* raw(int y, int component) const { return slot((y + 3) % 3 * (count_ + 1) + component); }
  float* scratch(Scratch row) const { return slot(5 * (count_ + 1) + row); }

  template <class F>
  void fill(float* row, F value_at) const {
    const int width = width_;
    RGBDSEG_SIMD
    for (int x = 0; x < width; ++x) row[x] = value_at(x);
  }

  template <class F>
  void blur(int y, int component, F finish) const {
    const float *above = raw(y - 1, component), *middle = raw(y, component), *below = raw(y + 1, component);
    const float side = side_;
    float* sums = scratch(kColumnSums);
    fill(sums, [=](int x) { return middle[x] + side * (above[x] + below[x]); });
    sums[-1] = sums[0];
    sums[width_] = sums[width_ - 1];
    fill(smooth(y, component),
         [=](int x) { return finish(x, sums[x] + side * (sums[x - 1] + sums[x + 1])); });
  }

  void encode(int slot_y) {
    const int y = std::clamp(slot_y, 0, frame_.color.height - 1);
    float *z = scratch(kDepth), *value = scratch(kValue), *gain = scratch(kGain);
    float* valid = raw(slot_y, count_);
    std::copy_n(frame_.depth.row(y), width_, z);  // its zero padding reads as missing
    fill(valid, [=](int x) { return z[x] > 0 ? 1.f : 0.f; });
    int component = 0;
    for (const auto& block : features_.blocks) {
      const float weight = block.weight, present = uses_depth(block) ? 0.f : 1.f;
      fill(gain, [=](int x) { return weight * greater(valid[x], present); });
      measure(block.source, y);
      if (!block.table.data) {
        fill(raw(slot_y, component++), [=](int x) { return value[x] * gain[x]; });
        continue;
      }
      const int channels = block.table.width, width = width_;
      const float low = block.low, top = block.table.height - 1.f, per_unit = top / (block.high - low);
      int32_t* levels = levels_.data();
      RGBDSEG_SIMD
      for (int x = 0; x < width; ++x) {
        levels[x] = static_cast<int>(clamp((value[x] - low) * per_unit, 0, top) + 0.5f) * channels;
      }
      for (int c = 0; c < channels; ++c) {
        const float* column = block.table.data + c;
        fill(raw(slot_y, component++), [=](int x) { return column[levels[x]] * gain[x]; });
      }
    }
  }

  void measure(Source source, int y) const {
    float *value = scratch(kValue), *gain = scratch(kGain);
    const float* z = scratch(kDepth);
    const uint8_t* rgb = &frame_.color.row(y)->r;
    const float* none = scratch(kColumnSums);
    fill(scratch(kColumnSums), [](int) { return 0.f; });
    const float* above = y > 0 ? frame_.depth.row(y - 1) : none;
    const float* below = y + 1 < frame_.depth.height ? frame_.depth.row(y + 1) : none;
    const float per_x = frame_.camera.fx / features_.max_slope,
                per_y = frame_.camera.fy / features_.max_slope;
    const auto slope_x = [=](int x) {
      return clamp(relative_difference(z[x - 1], z[x], z[x + 1]) * per_x, -1, 1);
    };
    const auto slope_y = [=](int x) {
      return clamp(relative_difference(above[x], z[x], below[x]) * per_y, -1, 1);
    };
    switch (source) {
      case Source::red:
      case Source::green:
      case Source::blue:
        rgb += static_cast<int>(source);
        return fill(value, [=](int x) { return rgb[3 * x] * (1.f / 255); });
      case Source::hue:
        return fill(value, [=](int x) {
          const float r = rgb[3 * x], g = rgb[3 * x + 1], b = rgb[3 * x + 2];
          const float top = greater(r, greater(g, b)), chroma = top - lesser(r, lesser(g, b));
          const float offset = top == r ? g - b : top == g ? b - r + 2 * chroma : r - g + 4 * chroma;
          const float turn = offset / (6 * greater(chroma, 1));
          gain[x] *= chroma * (1.f / 255);
          return turn < 0 ? turn + 1 : turn;
        });
      case Source::depth:
        return fill(value,
                    [=, median = median_](int x) { return z[x] > 0 ? lesser(z[x] / median, 1e3f) : 0.f; });
      case Source::slope_x:
        return fill(value, slope_x);
      case Source::slope_y:
        return fill(value, slope_y);
      case Source::slope_norm:
        return fill(value, [=](int x) { return std::sqrt(square(slope_x(x)) + square(slope_y(x))); });
    }
  }

  const Frame& frame_;
  const Features& features_;
  const float median_;
  const int width_, pitch_;
  int count_;
  float side_;
  Buffer<float> storage_;
  Buffer<int32_t> levels_;
};

}  // namespace

float bond_distances(const Frame& frame, Image<const uint8_t> mask, const Features& features,
                     BondMap<float> distances, ThreadPool& pool) {
  const int width = distances.width, height = distances.height;
  const float median = median_depth(frame.depth);
  const bool holes_matter = std::any_of(features.blocks.begin(), features.blocks.end(), uses_depth);
  std::vector<double> sums(ceil_div(height, kRowsPerTask)), counts(sums.size());

  pool.for_ranges(height, kRowsPerTask, [&](int begin, int end) {
    FeatureRows rows(frame, features, median);
    // Per column, so that the order of the sums is the same at any vector width.
    Buffer<float> scratch(4 * static_cast<size_t>(width), 0.f);
    float *column_sums = scratch.data(), *column_counts = column_sums + width;
    float* const squares[2] = {column_counts + width, column_counts + 2 * width};
    const int start = std::max(begin - 1, 0);
    rows.start_at(start);
    for (int y = start; y < end; ++y) {
      rows.advance(y);
      for (int d = 0; d < kDirections && y >= begin; ++d) {
        float* out = distances.row(y, d);
        std::fill_n(out, width, kInfinity);
        const int first = distances.first(d), last = distances.last(y, d), step = distances.step(d);
        if (first >= last) continue;
        std::fill_n(squares[0], 2 * width, 0.f);
        for (size_t c = 0; c < rows.from_depth.size(); ++c) {
          const float *here = rows.smooth(y, c), *there = rows.smooth(y + kOffsets[d].y, c) + kOffsets[d].x;
          float* sum = squares[rows.from_depth[c] != 0];
          RGBDSEG_SIMD
          for (int x = first; x < last; ++x) sum[x] += square(here[x] - there[x]);
        }
        const float *z = frame.depth.row(y), *of_color = squares[0], *of_depth = squares[1];
        const uint8_t* inside = mask.row(y);
        const float across_hole = holes_matter ? -1.f : 1.f;
        RGBDSEG_SIMD
        for (int x = first; x < last; ++x) {
          const float valid = (z[x] > 0 ? 1.f : 0.f) + (z[x + step] > 0 ? 1.f : 0.f),
                      depth_part = of_depth[x];
          const float distance = std::sqrt(of_color[x] + (valid == 2 ? depth_part : 0.f));
          const float sign = valid == 1 ? across_hole : 1.f;
          const float exists = static_cast<float>(inside[x] * inside[x + step]);
          out[x] = exists > 0 ? sign * distance : kInfinity;
          const float counted = sign * exists > 0 ? 1.f : 0.f;
          column_sums[x] += counted * distance;
          column_counts[x] += counted;
        }
      }
    }
    sums[begin / kRowsPerTask] = std::accumulate(column_sums, column_sums + width, 0.0);
    counts[begin / kRowsPerTask] = std::accumulate(column_counts, column_counts + width, 0.0);
  });
  const double count = std::accumulate(counts.begin(), counts.end(), 0.0);
  return static_cast<float>(std::accumulate(sums.begin(), sums.end(), 0.0) / std::max(count, 1.0));
}

void couplings(BondMap<const float> distances, float scaled_mean, BondMap<float> result, ThreadPool& pool) {
  // The floor keeps rounding errors in a featureless image from counting as contrast.
  const float per_distance = 1 / greater(scaled_mean, 1e-5f);
  pool.for_ranges(distances.height, kRowsPerTask, [=](int begin, int end) {
    const int last = distances.index(end, 0);
    RGBDSEG_SIMD
    for (int i = distances.index(begin, 0); i < last; ++i) {
      const float distance = distances.data[i];
      const float coupling = greater(1 - distance * per_distance, 0);
      result.data[i] = bit_cast<int32_t>(distance) < 0 ? 0.f : coupling;
    }
  });
}

}  // namespace rgbdseg::potts
