// The pieces of a contracted lattice that evolve independently of each other.
#pragma once

#include <vector>

#include "potts/contraction.hpp"

namespace rgbdseg::potts {

struct Part {
  std::vector<int32_t> links;  // their numbers in the lattice
  // Whether they all belong to trees, which stand alone or hang from the rest by one node. Such a link
  // changes no cluster beyond its tree, and whether it is satisfied depends on nothing but its own past.
  bool dangling;
};

// The parts that are likely to take longest come first.
std::vector<Part> split_into_parts(const ContractedLattice& lattice);

}  // namespace rgbdseg::potts
