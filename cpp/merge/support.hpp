// The plane that things stand on, which is often not the largest: a floor or wall may fill more of the view.
#pragma once

#include <optional>

#include "merge/graph.hpp"

namespace rgbdseg::merge {

// What the caller knows, in camera axes: the plane, as in `Result`, or only its unit normal.
struct KnownSupport {
  std::optional<std::array<float, 4>> plane;
  std::optional<std::array<float, 3>> up;
};

// With `distinct`, a region that lies in the plane of a larger candidate leaves its turn to another.
Support find_support(const Graph& graph, const KnownSupport& known, bool distinct,
                     const Classifier& classifier, ThreadPool& pool);

// Whether the heights over the two differ by too little to matter.
bool is_same(const Support& a, const Support& b);

void list_support_features(const Graph& graph, FeatureList& list);

}  // namespace rgbdseg::merge
