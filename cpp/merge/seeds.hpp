// The first round of merging, on macropixels, with few features and a very small network.
#pragma once

#include "grid/union_find.hpp"
#include "merge/network.hpp"
#include "merge/region.hpp"

namespace rgbdseg::merge {

// Completes the measures of the borders in `bands`, and returns the sets of macropixels to merge.
UnionFind find_seeds(const Scene& scene, const std::vector<Buffer<Border>>& bands,
                     const Classifier& classifier, ThreadPool& pool);

void list_seed_features(const Scene& scene, FeatureList& list);

}  // namespace rgbdseg::merge
