// The plane that things stand on, which is often not the largest: a floor or wall may fill more of the view.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

Support find_support(const Graph& graph, const Classifier& classifier, ThreadPool& pool);

void list_support_features(const Graph& graph, FeatureList& list);

}  // namespace rgbdseg::merge
