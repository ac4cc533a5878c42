#include "merge/features.hpp"

namespace rgbdseg::merge {

int FeatureList::find(const std::string& name) const {
  for (size_t column = 0; column < features_.size(); ++column) {
    if (features_[column].name == name) return static_cast<int>(column);
  }
  return -1;
}

void FeatureList::add(const char* name, float scale, const char* meaning) {
  const std::string full_name = group_ + "." + name;
  if (find(full_name) >= 0) throw std::logic_error("the feature " + full_name + " is declared twice");
  if (features_.size() == kWidestLayer) throw std::logic_error("too many features: raise kWidestLayer");
  features_.push_back({full_name, subject_ + ": " + meaning, scale});
}

}  // namespace rgbdseg::merge
