// From the network's answers to leaves: cells whose embeddings agree are one leaf.
#pragma once

#include <vector>

#include "leaves/answers.hpp"

namespace rgbdseg::leaves {

struct Grouping {
  std::vector<Leaf> leaves;
  std::vector<int32_t> leaf_of;  // for each cell; -1 for background
  std::vector<int32_t> whole_of;  // for each leaf, the one that it is a part of, which is mostly itself
};

struct Rules {
  float reach = 1;  // how far from a leaf's mean it claims cells; more gives fewer leaves
  float least_certainty = 0.2f, least_confidence = 0.3f, least_fill = 0.25f, least_foliage = 0.8f, least_area = 4, least_edge = 0.3f;
};

Grouping group(const Answers& answers, const Rules& rules);

}  // namespace rgbdseg::leaves
