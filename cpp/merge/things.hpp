// Object or background: decided for each region, from its shape, its place and its neighbours.
#pragma once

#include "merge/graph.hpp"

namespace rgbdseg::merge {

struct Verdict {
  float objectness;  // the probability that the region is part of an object
  float match;       // if so, its expected intersection over union with that object
};

// Uses the regions' present objectness as a hint, and then replaces it.
std::vector<Verdict> judge_things(Graph& graph, const Classifier& classifier, ThreadPool& pool);

void list_thing_features(const Graph& graph, FeatureList& list);

}  // namespace rgbdseg::merge
