// Measuring, in one tile, the values that features are made from.
#pragma once

#include "grid/math.hpp"
#include "potts/features.hpp"
#include "potts/tile.hpp"

namespace rgbdseg::potts {

inline bool uses_depth(const FeatureBlock& block) { return block.source >= Source::depth; }

class TileSources {
 public:
  TileSources(const Frame& frame, float max_slope, float median_depth)
      : frame_(frame), max_slope_(max_slope), median_(median_depth) {}

  void move_to(const Tile& tile) {
    tile_ = tile;
    tile.load(frame_.color, color_);
    tile.load(frame_.depth, z_);
    valid.fill([&](int i) { return z_[i] > 0 ? 1.f : 0.f; });
    tile.extend(valid);
  }

  // Sets `value`, and the `gain` by which its components are multiplied.
  void measure(const FeatureBlock& block) {
    const float weight = block.weight, present = uses_depth(block) ? 0.f : 1.f;
    gain.fill([&](int i) { return weight * greater(valid[i], present); });
    switch (block.source) {
      case Source::red:
      case Source::green:
      case Source::blue:
        value.fill([levels = &color_[0].r + static_cast<int>(block.source)](int i) {
          return levels[3 * i] * (1.f / 255);
        });
        break;
      case Source::hue:
        measure_hue();
        break;
      case Source::depth:
        value.fill([&](int i) { return z_[i] > 0 ? lesser(z_[i] / median_, 1e3f) : 0.f; });
        break;
      case Source::slope_x:
        measure_slope(1, 0, value);
        break;
      case Source::slope_y:
        measure_slope(0, 1, value);
        break;
      case Source::slope_norm:
        measure_slope(1, 0, value);
        measure_slope(0, 1, after_);
        value.fill([&](int i) { return std::sqrt(square(value[i]) + square(after_[i])); });
        break;
    }
    tile_.extend(value);
    tile_.extend(gain);
  }

  Tile::Values<float> valid;  // 1 where there is depth
  Tile::Values<float> value, gain;

 private:
  void measure_hue() {
    const uint8_t* rgb = &color_[0].r;
    value.fill([&](int i) {
      const float r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
      const float top = greater(r, greater(g, b)), chroma = top - lesser(r, lesser(g, b));
      const float offset = top == r ? g - b : top == g ? b - r + 2 * chroma : r - g + 4 * chroma;
      const float turn = offset / (6 * greater(chroma, 1));
      gain[i] *= chroma * (1.f / 255);
      return turn < 0 ? turn + 1 : turn;
    });
  }

  // Central where both neighbours have depth, one-sided where one has, and flat where none has.
  void measure_slope(int dx, int dy, Tile::Values<float>& slope) {
    tile_.load(frame_.depth, before_, -dx, -dy);
    tile_.load(frame_.depth, after_, dx, dy);
    const float scale = (dx ? frame_.camera.fx : frame_.camera.fy) / max_slope_;
    slope.fill([&](int i) {
      const float before = before_[i], z = z_[i], after = after_[i];
      const float from = before > 0 ? before : z, to = after > 0 ? after : z;
      const float difference = (to - from) * ((before > 0) & (after > 0) ? 0.5f : 1.f) / z;
      return clamp((z > 0 ? difference : 0.f) * scale, -1, 1);
    });
  }

  const Frame& frame_;
  const float max_slope_, median_;
  Tile tile_{};
  Tile::Values<Rgb> color_;
  Tile::Values<float> z_, before_, after_;
};

}  // namespace rgbdseg::potts
