// Which objects lie on which.
#pragma once

#include "picks/samples.hpp"

namespace rgbdseg::picks {

struct Burden {
  std::vector<int> carried;  // the neighbours that lie on the object, in order
  float covered = 0;         // the share of its outline that they make up
  float hidden = 0;          // the share where any object is in front, and so may lie on it unseen
  bool is_cut = false;       // by the edge of the image, beyond which anything may lie on it
};

std::vector<Burden> find_burdens(const Scene& scene, const Samples& samples);

}  // namespace rgbdseg::picks
