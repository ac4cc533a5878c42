// From the network's answers to leaves: cells whose embeddings agree are one leaf.
#pragma once

#include <vector>

#include "leaves/answers.hpp"

namespace rgbdseg::leaves {

struct Grouping {
  std::vector<Leaf> leaves;
  std::vector<int32_t> leaf_of;   // for each cell; -1 for background
  std::vector<int32_t> whole_of;  // for each leaf, the one that it is a part of, which is mostly itself
};

Grouping group(const Answers& answers);

}  // namespace rgbdseg::leaves
