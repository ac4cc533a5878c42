// A frame's look on a coarse grid of cells, and how a later look differs from it.
#pragma once

#include <array>
#include <vector>

#include "grid/image.hpp"

namespace rgbdseg::tracking {

// A rectangle of cells. The frame's own grid has a rim of one blank cell, so that every cell of the
// image has neighbours.
struct Window {
  int left = 0, top = 0, width = 0, height = 0;

  int size() const { return width * height; }
};

// Which cell stands for which pixels.
struct Grid {
  Grid(int image_width, int image_height);

  int column(int x) const { return x / side + 1; }
  int row(int y) const { return y / side + 1; }
  int at(int x, int y) const { return row(y) * window.width + column(x); }
  // The pixel whose label counts as the cell's, along an axis of `extent` pixels.
  int middle(int cell, int extent) const;

  int width, height, side;  // in pixels
  Window window;
};

// NaN stands for all that is not known: the colour of a masked cell, or the depth of a hole.
class Cells {
 public:
  // kNear and kFar bound the depths around a cell, and kSpread the colours, since edges tremble.
  // The slopes are those of brightness over brightness, which a shadow leaves alone.
  enum Plane { kRed, kGreen, kBlue, kDepth, kNear, kFar, kSpread, kSlopeX, kSlopeY, kPlanes };

  Cells() = default;
  explicit Cells(Window window);
  Cells cropped(Window part) const;

  // Sets colour and depth. Cells that touch label 0 are masked.
  void sample(const Grid& grid, Image<const Rgb> color, Image<const float> depth,
              Image<const int32_t> labels);
  // Multiplies the colours by `gain`, and sets the other planes.
  void finish(std::array<float, 3> gain);
  void copy_cell(const Cells& source, int cell);

  float brightness(int cell) const {
    return (*this)[kRed][cell] + (*this)[kGreen][cell] + (*this)[kBlue][cell];
  }
  const Window& window() const { return window_; }
  const float* operator[](int plane) const { return values_.data() + plane * window_.size(); }
  float* operator[](int plane) { return values_.data() + plane * window_.size(); }

 private:
  Window window_;
  std::vector<float> values_;
};

// Between two sums of three channels, from -1 to 1. Their ratio means little near black.
inline float contrast(float from, float to) { return (to - from) / (to + from + 90); }

// What differs between two looks at an unchanged scene.
struct Noise {
  std::array<float, 3> gain{1, 1, 1};  // undoes a change of exposure
  float color = 0;                     // in levels
  float depth = 0;                     // as a share of the depth, up to `usual_depth`
  float usual_depth = 1;
};

// `now` need only be sampled. Both cover the whole grid.
Noise estimate_noise(const Cells& before, const Cells& now);

enum class Change : uint8_t {
  none,
  shaded,    // only brighter or darker
  drifted,   // the same colour at another depth
  altered,   // another colour, and no nearer
  covered,   // something is in front
  obscured,  // another colour, and no depth to tell why
  masked,
};

// Whether the things in a window are where they were, by the edges along each axis that are still in place.
struct Edges {
  std::array<int, 2> seen{}, kept{};

  // The smaller of the two shares, since a shift along an edge does not show. Few edges prove little.
  float share_kept(float prior) const;
};

// `now` covers the whole grid. There is one change for each cell of `before`.
void compare(const Cells& before, const Cells& now, const Noise& noise, std::vector<Change>& changes);

enum class Spared { no_others, obscured, obscured_and_shaded };

// Counts among the `chosen` cells of `before`, but not beside those that are covered or have a `spared`
// change.
Edges count_edges(const Cells& before, const Cells& now, const Noise& noise,
                  const std::vector<Change>& changes, const std::vector<uint8_t>& chosen, Spared spared);

}  // namespace rgbdseg::tracking
