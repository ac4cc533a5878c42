// Features of where a region lies: over the support or beside it, among the objects or behind a wall.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

class Layout {
 public:
  explicit Layout(const Graph& graph);

  template <class AnyRow>
  void describe(int region, AnyRow& row) const;

 private:
  struct Sight {
    int region;  // -1 outside the view or the mask
    const Macropixel* macropixel;
  };
  // The level background that a region rests on, which need not be the main support.
  struct Ledge {
    float contact = 0, height = 0, area = 0;
  };

  Sight look(float x, float y) const;
  template <class AnyRow>
  void describe_foot(int region, AnyRow& row) const;
  template <class AnyRow>
  void describe_way_in(int region, AnyRow& row) const;

  const Graph& graph_;
  std::vector<Ledge> ledges_;
  // Of the objects so far. Each counts by the root of its area, so that no one false giant decides.
  float weight_ = 0, object_area_ = 0, log_area_ = 0, x_ = 0, y_ = 0, image_spread_ = 0, spread_ = 0;
  Float3 centre_;
};

}  // namespace rgbdseg::merge
