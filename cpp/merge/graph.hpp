// The regions and their borders, as merging goes on.
#pragma once

#include "grid/union_find.hpp"
#include "merge/network.hpp"
#include "merge/region.hpp"

namespace rgbdseg::merge {

class Graph {
 public:
  // Regions are the `sets` of macropixels, whose borders are `bands`.
  Graph(const Scene& scene, const UnionFind& sets, const std::vector<Buffer<Border>>& bands,
        ThreadPool& pool);

  int size() const { return static_cast<int>(regions.size()); }
  // Merges each of the `sets` of regions into one, and forgets the logits that this outdates.
  void contract(const UnionFind& sets, ThreadPool& pool);
  // For when the scene's support has changed.
  void remeasure(ThreadPool& pool);
  void forget_logits();

  const Scene& scene;
  Buffer<int32_t> region_of;  // for each macropixel; -1 if it is empty
  Buffer<Region> regions;
  Buffer<Shape> shapes;
  Buffer<Border> borders;

 private:
  void measure_shapes(ThreadPool& pool);

  Buffer<float> judged_area_;  // a region's area when its borders were last judged
};

}  // namespace rgbdseg::merge
