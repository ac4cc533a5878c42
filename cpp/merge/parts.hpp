// Regions that may be parts of one object, although they need not touch.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// For joining: as describe_pairs, with costlier features that need no border.
int describe_parts(const Graph& graph, const Border* const* borders, int count, Batch& batch,
                   Subject* subjects);

void list_part_features(const Graph& graph, FeatureList& list);

// Gives an empty border to pairs of likely objects that are close but do not touch.
void link_nearby_parts(Graph& graph);

}  // namespace rgbdseg::merge
