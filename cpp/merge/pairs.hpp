// Features of a pair of regions. The smaller region always comes first.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// For growing: the two regions, their border, and how their shapes and colours relate.
Subject describe_pair(const Graph& graph, const Border& border, Row& row);

// For joining: those, and costlier ones that need no border.
Subject describe_parts(const Graph& graph, const Border& border, Row& row);

// Gives an empty border to pairs of likely objects that are close but do not touch.
void link_nearby_parts(Graph& graph);

}  // namespace rgbdseg::merge
