// Regions that may be parts of one object, although they need not touch.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// For joining: the features of a pair, and costlier ones that need no border.
template <class AnyRow>
Subject describe_parts(const Graph& graph, const Border& border, AnyRow& row);

// Gives an empty border to pairs of likely objects that are close but do not touch.
void link_nearby_parts(Graph& graph);

}  // namespace rgbdseg::merge
