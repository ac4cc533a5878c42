#include "merge/hints.hpp"

namespace rgbdseg::merge {
namespace {

// The sample at or before a place, and the weight of the next.
std::pair<int, float> split(float place, int samples) {
  place = clamp(place, 0, samples - 1.001f);
  return {static_cast<int>(place), place - static_cast<int>(place)};
}

}  // namespace

void Hint::add(const Hint& o) {
  area += o.area, foliage += o.foliage, seam += o.seam, certainty += o.certainty;
  log_size += o.log_size, identity2 += o.identity2;
  for (int d = 0; d < leaves::kDimensions; ++d) embedding[d] += o.embedding[d];
  // Boyer and Moore's vote, which finds a majority if there is one.
  lead += leaf == o.leaf ? o.lead : -o.lead;
  if (lead < 0) leaf = o.leaf, lead = -lead;
}

Hints::Hints(const leaves::Answers& answers, const Surface& surface, const Macropixels& macropixels,
             ThreadPool& pool)
    : answers_(answers),
      grouping_(leaves::group(answers)),
      scale_x_(static_cast<float>(answers.width) / surface.extent_x),
      scale_y_(static_cast<float>(answers.height) / surface.extent_y),
      cell_area_(scale_x_ * scale_y_),
      whole_areas_(grouping_.leaves.size(), 1),
      items_(macropixels.size()) {
  for (const int leaf : grouping_.leaf_of) {
    if (leaf >= 0) ++whole_areas_[grouping_.whole_of[leaf]];
  }
  pool.for_ranges(macropixels.size(), 256, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const Macropixel& m = macropixels.items[i];
      Hint& hint = items_[i] = at(m.x, m.y);
      for (float* sum : {&hint.area, &hint.foliage, &hint.seam, &hint.certainty, &hint.log_size,
                         &hint.identity2, &hint.lead})
        *sum *= m.area;
      for (float& sum : hint.embedding) sum *= m.area;
    }
  });
}

Hint Hints::at(float grid_x, float grid_y) const {
  using namespace leaves;
  const float x = (grid_x + 0.5f) * scale_x_, y = (grid_y + 0.5f) * scale_y_;
  const auto [left, right_weight] = split(kCell * x - 0.5f, kCell * answers_.width);
  const auto [top, lower_weight] = split(kCell * y - 0.5f, kCell * answers_.height);
  float logit = 0;
  for (const int dy : {0, 1}) {
    const float first = answers_.foliage(left, top + dy), second = answers_.foliage(left + 1, top + dy);
    logit += (dy ? lower_weight : 1 - lower_weight) * (first + (second - first) * right_weight);
  }
  const int cell = static_cast<int>(clamp(y, 0, answers_.height - 1.f)) * answers_.width +
                   static_cast<int>(clamp(x, 0, answers_.width - 1.f));
  Hint hint;
  hint.area = hint.lead = 1, hint.leaf = grouping_.leaf_of[cell];
  const float foliage = hint.foliage = probability(logit);
  if (foliage < kFaintFoliage) return hint;
  hint.seam = foliage * probability(answers_.at(kEdge, cell));
  hint.certainty = foliage * probability(answers_.at(kCertainty, cell));
  hint.log_size = foliage * (answers_.at(kLogSize, cell) + kLogSizeShift);
  hint.embedding = answers_.embedding(cell);
  for (int d = 0; d < kDimensions; ++d) {
    hint.identity2 += (d >= 2) * foliage * square(hint.embedding[d]);
    hint.embedding[d] *= foliage;
  }
  return hint;
}

}  // namespace rgbdseg::merge
