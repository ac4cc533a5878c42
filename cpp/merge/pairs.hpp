// Features of a pair of regions. The smaller region always comes first.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

struct Side {
  Side(const Graph& graph, int index) : region(graph.regions[index]), shape(graph.shapes[index]) {}

  const Region& region;
  const Shape& shape;
};

// For growing: the two regions, their border, and how their shapes and colours relate.
template <class AnyRow>
Subject describe_pair(const Graph& graph, const Border& border, AnyRow& row);

}  // namespace rgbdseg::merge
