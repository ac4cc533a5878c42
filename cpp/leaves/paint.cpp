#include "leaves/paint.hpp"

#include "grid/islands.hpp"
#include "grid/labels.hpp"

namespace rgbdseg::leaves {
namespace {

constexpr int kRowsPerTask = 16;
constexpr int kLeastIsland = 4;  // in pixels; a seedling's youngest leaf is hardly larger
constexpr int32_t kBackgroundLabel = 1, kFirstLeafLabel = 2;

// The two samples on either side of a pixel, and the weight of the second.
struct Between {
  int first, second;
  float weight;

  Between(int pixel, int pixels, int samples) {
    const float place = clamp((pixel + 0.5f) * samples / pixels - 0.5f, 0, samples - 1.f);
    first = static_cast<int>(place), second = std::min(first + 1, samples - 1), weight = place - first;
  }
  float mix(float a, float b) const { return a + (b - a) * weight; }
};

// Where leaves meet, the interpolated embedding places the edge within the cell.
int nearest_leaf(const Answers& answers, const Grouping& grouping, const int (&cells)[4], Between x, Between y) {
  Embedding sum{};
  float total = 0;
  for (int corner = 0; corner < 4; ++corner) {
    if (grouping.leaf_of[cells[corner]] < 0) continue;
    const float weight =
        (corner & 1 ? x.weight : 1 - x.weight) * (corner & 2 ? y.weight : 1 - y.weight) + 1e-6f;
    const Embedding own = answers.embedding(cells[corner]);
    for (int d = 0; d < kDimensions; ++d) sum[d] += weight * own[d];
    total += weight;
  }
  for (float& value : sum) value /= total;
  int best = -1;
  for (const int cell : cells) {
    const int leaf = grouping.leaf_of[cell];
    if (leaf >= 0 && leaf != best &&
        (best < 0 || grouping.leaves[leaf].distance(sum) < grouping.leaves[best].distance(sum)))
      best = leaf;
  }
  return best;
}

}  // namespace

std::vector<float> paint(const Answers& answers, const Grouping& grouping, Window window,
                         Image<const uint8_t> mask, Image<int32_t> labels, ThreadPool& pool) {
  std::vector<Between> cell_columns, fine_columns;
  for (int x = 0; x < window.width; ++x) {
    cell_columns.emplace_back(x, window.width, answers.width);
    fine_columns.emplace_back(x, window.width, kCell * answers.width);
  }
  const auto paint_row = [&](int y, int32_t* row) {
    const Between down(y, window.height, answers.height), fine(y, window.height, kCell * answers.height);
    for (int x = 0; x < window.width; ++x) {
      const Between across = cell_columns[x], f = fine_columns[x];
      const int upper = down.first * answers.width, lower = down.second * answers.width;
      const int cells[4] = {upper + across.first, upper + across.second, lower + across.first, lower + across.second};
      int leaf = -1;
      for (const int cell : cells) leaf = std::max(leaf, grouping.leaf_of[cell]);
      if (leaf < 0 || row[x] == 0) continue;
      const auto along = [&](int at) { return f.mix(answers.foliage(f.first, at), answers.foliage(f.second, at)); };
      if (fine.mix(along(fine.first), along(fine.second)) <= 0) continue;
      bool disputed = false;
      for (const int cell : cells) disputed |= (grouping.leaf_of[cell] >= 0) & (grouping.leaf_of[cell] != leaf);
      row[x] = kFirstLeafLabel + grouping.whole_of[disputed ? nearest_leaf(answers, grouping, cells, across, down) : leaf];
    }
  };
  pool.for_each(ceil_div(labels.height, kRowsPerTask), [&](int band) {
    for (int y = band * kRowsPerTask; y < std::min(labels.height, (band + 1) * kRowsPerTask); ++y) {
      int32_t* row = labels.row(y);
      const uint8_t* inside = mask.row(y);
      for (int x = 0, width = labels.width; x < width; ++x) row[x] = inside[x] ? kBackgroundLabel : 0;
      if (y >= window.top && y < window.top + window.height && !grouping.leaves.empty())
        paint_row(y - window.top, row + window.left);
    }
  });

  const std::vector<uint8_t> used = remove_islands(labels, static_cast<int>(grouping.leaves.size()) + kFirstLeafLabel, kLeastIsland, pool);
  std::vector<float> confidence{0};
  std::vector<int32_t> renamed(used.size(), 0);
  for (size_t label = 1; label < used.size(); ++label) {
    if (!used[label]) continue;
    renamed[label] = static_cast<int32_t>(confidence.size());
    confidence.push_back(label == kBackgroundLabel ? -1 : grouping.leaves[label - kFirstLeafLabel].confidence);
  }
  if (confidence.size() < used.size()) relabel(labels, renamed.data(), labels, pool);
  return confidence;
}

}  // namespace rgbdseg::leaves
