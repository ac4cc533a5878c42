// How leaves lie to each other, and to a point that may be their plant's heart. Leaves are named by index.
#pragma once

#include "grid/math.hpp"
#include "plants/ellipses.hpp"

namespace rgbdseg::plants {

class Foliage {
 protected:
  static constexpr int kNeighbours = 32;
  static constexpr float kTouching = 0.06f;  // a gap
  static constexpr float kRound = 0.1f;      // the weight of a round leaf's doubt about where it points
  static constexpr float kSideways = 1;   // the cost of a slender leaf that lies across the way to the heart
  static constexpr float kInside = 2.5f;  // the cost of a heart in the middle of a blade
  // A glimpse of a leaf counts as having this share of the length of any that it touches.
  static constexpr float kLent = 0.6f;

  explicit Foliage(const std::vector<Ellipse>& leaves)
      : leaves_(leaves), neighbours_(find_neighbours(leaves, kNeighbours)) {
    for (int i = 0; i < size(); ++i) {
      float scale = leaves[i].length;
      for (const int other : neighbours_[i]) {
        if (gap(i, other) < kTouching) scale = greater(scale, kLent * leaves[other].length);
      }
      scales_.push_back(scale);
    }
  }

  int size() const { return static_cast<int>(leaves_.size()); }

  // A leaf that ends one of its lengths short of the heart, and points at it, costs 1.
  float cost(int i, Point heart) const {
    const Ellipse& leaf = leaves_[i];
    const Point at = leaf.local(heart);
    const float distance = at.length() + 1e-6f, radii = leaf.radii(at) + 1e-6f;
    const float slenderness = clamp((0.85f - leaf.width / leaf.length) / 0.4f, 0, 1);
    const float reach =
        radii > 1 ? square(distance * (1 - 1 / radii) / scales_[i]) : kInside * square(1 - radii);
    return reach + kSideways * slenderness * square(at.y / greater(distance, scales_[i]));
  }

  float cost(const std::vector<int>& leaves, Point heart) const {
    float sum = 0;
    for (const int i : leaves) sum += cost(i, heart);
    return sum;
  }

  // Between the rims of two leaves, over the length of the longer.
  float gap(int i, int j) const {
    const Ellipse &a = leaves_[i], &b = leaves_[j];
    const float inside = 1 / (a.radii(a.local(b.centre)) + 1e-6f) + 1 / (b.radii(b.local(a.centre)) + 1e-6f);
    return (a.centre - b.centre).length() * (1 - inside) / greater(a.length, b.length);
  }

  // 1 if every leaf points at its heart, and 0 if they lie at random. Round leaves count for little.
  template <class Heart>
  float pointing(const std::vector<int>& leaves, const Heart& heart_of) const {
    float sum = 0, total = 1e-6f;
    for (const int i : leaves) {
      const Point at = leaves_[i].local(heart_of(i));
      const float weight = leaves_[i].length - leaves_[i].width;
      sum += weight * (square(at.x) - square(at.y)) / (square(at.length()) + 1);
      total += weight + kRound * leaves_[i].width;
    }
    return sum / total;
  }

  // 1 if the leaves lie on one line through the middle, and 0 if they are all around it.
  float flatness(const std::vector<int>& leaves, Point middle) const {
    Point doubled;
    float total = 1e-6f;
    for (const int i : leaves) {
      const Point spoke = leaves_[i].centre - middle;
      doubled = doubled + Point{square(spoke.x) - square(spoke.y), 2 * spoke.x * spoke.y};
      total += square(spoke.length());
    }
    return doubled.length() / total;
  }

  Point middle_of(const std::vector<int>& leaves) const {
    Point middle;
    for (const int i : leaves) middle = middle + leaves_[i].centre * (1.f / leaves.size());
    return middle;
  }

  const std::vector<Ellipse>& leaves_;
  const std::vector<std::vector<int>> neighbours_;
  std::vector<float> scales_;
};

}  // namespace rgbdseg::plants
