#include "potts/potts.hpp"

#include "grid/labels.hpp"
#include "potts/fragments.hpp"

namespace rgbdseg::potts {

int segment(const Frame& frame, Image<const uint8_t> mask, const Settings& settings, Image<int32_t> labels,
            ThreadPool& pool) {
  const size_t bonds = static_cast<size_t>(labels.size()) * kDirections;
  const Buffer<float> distance_values(bonds);
  const BondMap<float> distances{distance_values.data(), labels.width, labels.height};
  const float mean = bond_distances(frame, mask, settings.features, distances, pool);
  int count = sample({distances, settings.scale * mean}, settings.sampling, labels, {}, pool);
  if (settings.min_size > 1)
    count = absorb_fragments(labels, count, distances, frame.depth, settings.min_size, pool);
  return static_cast<int>(number_within_mask(labels, count, mask).size());
}

}  // namespace rgbdseg::potts
