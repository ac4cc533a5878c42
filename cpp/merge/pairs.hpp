// Features of a pair of regions. The smaller region always comes first.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// For growing: the two regions, their border, and how their shapes and colours relate. Fills a batch for
// `count` borders, and returns the next column.
int describe_pairs(const Graph& graph, const Border* const* borders, int count, Batch& batch,
                   Subject* subjects);

void list_pair_features(const Graph& graph, FeatureList& list);

}  // namespace rgbdseg::merge
