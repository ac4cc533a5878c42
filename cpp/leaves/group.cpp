#include "leaves/group.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "grid/union_find.hpp"

namespace rgbdseg::leaves {
namespace {

constexpr int kBucketSide = 8;        // in cells
constexpr int kMeanShifts = 2;        // a seed is near its leaf's mean already
constexpr float kLargestSize = 150;   // three times what training shows; it bounds the search
constexpr float kFarthest = 4;        // beyond this distance, a cell follows its neighbours instead
constexpr float kStrayShare = 0.06f;  // a smaller piece of a leaf is more often an error than a glimpse
constexpr float kSeamDoubt = 2;       // in cells; a shorter seam must be the fainter to be ignored

// The engine has the last word on each leaf, so these need only be about right.
constexpr float kReach = 1.2f;           // the distance within which a leaf claims cells
constexpr float kLeastCertainty = 0.2f;  // of a cell that founds a leaf
constexpr float kLeastConfidence = 0.3f, kLeastFoliage = 0.8f;  // means over a leaf
constexpr float kLeastArea = 4;                                 // in cells
constexpr float kLeastFill = 0.25f;  // its area over the area that its own cells expect
constexpr float kLeastEdge = 0.3f;   // the mean probability of a seam that keeps two leaves apart

struct Cell {
  Embedding embedding;
  float foliage, certainty, log_size;
  int32_t index;
};

// The foliage cells, sorted by where they aim, so that a leaf's can be found without trying all.
class Cells {
 public:
  explicit Cells(const Answers& answers)
      : columns_(ceil_div(answers.width, kBucketSide)),
        rows_(ceil_div(answers.height, kBucketSide)),
        starts_(columns_ * rows_ + 2, 0) {
    std::vector<Cell> found;
    for (int i = 0; i < answers.size(); ++i) {
      float most = answers.at(kFoliage, i);
      for (int corner = 1; corner < 4; ++corner) most = greater(most, answers.at(kFoliage + corner, i));
      if (most <= 0) continue;
      found.push_back({answers.embedding(i), probability(most), probability(answers.at(kCertainty, i)),
                       answers.at(kLogSize, i) + kLogSizeShift, i});
      ++starts_[bucket(found.back()) + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    all.resize(found.size());
    for (const Cell& cell : found) all[starts_[bucket(cell) + 1]++] = cell;
  }

  // Calls visit(position in `all`, distance) for the cells within `limit` of the leaf.
  template <class Visit>
  void near(const Leaf& leaf, float limit, const Visit& visit) const {
    const float radius = leaf.spread() * std::sqrt(limit);
    const int left = slot(leaf.mean[0] - radius, columns_), right = slot(leaf.mean[0] + radius, columns_);
    for (int y = slot(leaf.mean[1] - radius, rows_); y <= slot(leaf.mean[1] + radius, rows_); ++y) {
      for (int i = starts_[y * columns_ + left]; i < starts_[y * columns_ + right + 1]; ++i) {
        if (const float distance = leaf.distance(all[i].embedding); distance < limit) visit(i, distance);
      }
    }
  }

  std::vector<Cell> all;

 private:
  static int slot(float place, int count) {
    return static_cast<int>(clamp(place / kBucketSide, 0, count - 1.f));
  }
  int bucket(const Cell& c) const {
    return slot(c.embedding[1], rows_) * columns_ + slot(c.embedding[0], columns_);
  }

  int columns_, rows_;
  std::vector<int> starts_;
};

float size_from(float log_size) { return lesser(fast_exp(log_size), kLargestSize); }

// The surest cells go first. Each founds a leaf, unless most of what it would claim is taken.
std::vector<Leaf> find_leaves(const Cells& cells) {
  std::vector<std::pair<float, int>> seeds;
  for (size_t i = 0; i < cells.all.size(); ++i) {
    if (cells.all[i].certainty > kLeastCertainty)
      seeds.emplace_back(-cells.all[i].certainty * cells.all[i].foliage, static_cast<int>(i));
  }
  std::sort(seeds.begin(), seeds.end());
  std::vector<uint8_t> taken(cells.all.size(), 0);
  std::vector<Leaf> leaves;
  for (const auto& [rank, seed] : seeds) {
    if (taken[seed]) continue;
    Leaf leaf{cells.all[seed].embedding, size_from(cells.all[seed].log_size), 0};
    for (int shift = 0; shift < kMeanShifts; ++shift) {
      Embedding sum{};
      float total = 0, log_size = 0;
      cells.near(leaf, 0.7f * kReach, [&](int i, float) {
        const Cell& cell = cells.all[i];
        const float weight = taken[i] ? 0 : cell.certainty;
        for (int d = 0; d < kDimensions; ++d) sum[d] += weight * cell.embedding[d];
        total += weight, log_size += weight * cell.log_size;
      });
      if (total <= 0) break;
      for (int d = 0; d < kDimensions; ++d) leaf.mean[d] = sum[d] / total;
      leaf.size = size_from(log_size / total);
    }
    int claimed = 0, free = 0;
    cells.near(leaf, kReach, [&](int i, float) { ++claimed, free += !taken[i], taken[i] = true; });
    if (free >= 2 && 2 * free > claimed) leaves.push_back(leaf);
  }
  return leaves;
}

// The nearest leaf for each of `cells.all`, or -1.
std::vector<int32_t> assign(const Cells& cells, const std::vector<Leaf>& leaves) {
  std::vector<int32_t> owners(cells.all.size(), -1);
  std::vector<float> least(cells.all.size(), kFarthest);
  for (size_t l = 0; l < leaves.size(); ++l) {
    cells.near(leaves[l], kFarthest, [&](int i, float distance) {
      if (distance < least[i]) least[i] = distance, owners[i] = static_cast<int32_t>(l);
    });
  }
  return owners;
}

struct Tally {
  float area = 0, foliage = 0, certainty = 0;

  void add(const Cell& cell) { area += 1, foliage += cell.foliage, certainty += cell.certainty; }
  float mean(float sum) const { return sum / greater(area, 1); }
  float confidence() const { return mean(foliage) * mean(certainty); }
};

std::vector<Tally> count(const Cells& cells, const std::vector<int32_t>& owners, size_t leaves) {
  std::vector<Tally> tallies(leaves);
  for (size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] >= 0) tallies[owners[i]].add(cells.all[i]);
  }
  return tallies;
}

constexpr int32_t kBackground = -1, kOrphan = -2;

// The connected pieces of equal value, other than background.
UnionFind find_pieces(const std::vector<int32_t>& leaf_of, int width) {
  UnionFind pieces(static_cast<int>(leaf_of.size()));
  for (int i = 0; i < pieces.size(); ++i) {
    if (leaf_of[i] == kBackground) continue;
    for (const int dx : {-1, 0, 1}) {
      const bool inside = i >= width && i % width + dx >= 0 && i % width + dx < width;
      if (inside && leaf_of[i - width + dx] == leaf_of[i]) pieces.unite(i, i - width + dx);
    }
    if (i % width > 0 && leaf_of[i - 1] == leaf_of[i]) pieces.unite(i, i - 1);
  }
  return pieces;
}

// Orphans take the leaf that reaches them first through the foliage.
void adopt_orphans(std::vector<int32_t>& leaf_of, int width, std::vector<int> front) {
  const int size = static_cast<int>(leaf_of.size());
  for (size_t next = 0; next < front.size(); ++next) {
    const int i = front[next], x = i % width;
    for (const int other : {x > 0 ? i - 1 : i, x + 1 < width ? i + 1 : i, i - width, i + width}) {
      if (other >= 0 && other < size && leaf_of[other] == kOrphan)
        leaf_of[other] = leaf_of[i], front.push_back(other);
    }
  }
}

// Neighbours with no edge between them are one leaf, that was too large or too long for one mean.
std::vector<int32_t> join_seamless(const Answers& answers, const Cells& cells, const Grouping& grouping) {
  struct Seam {
    float length = 0, edge = 0;
  };
  std::map<std::pair<int32_t, int32_t>, Seam> seams;
  std::vector<float> areas(grouping.leaves.size(), 0);
  for (const Cell& cell : cells.all) {
    const int i = cell.index, own = grouping.leaf_of[i];
    if (own < 0) continue;
    areas[own] += 1;
    for (const int next :
         {(i + 1) % answers.width ? i + 1 : i, i + answers.width < answers.size() ? i + answers.width : i}) {
      const int other = grouping.leaf_of[next];
      if (other < 0 || other == own) continue;
      Seam& seam = seams[std::minmax(own, other)];
      seam.length += 1, seam.edge += probability(greater(answers.at(kEdge, i), answers.at(kEdge, next)));
    }
  }
  // Each joins only its least distinct larger neighbour, so that a scrap cannot join two leaves.
  std::vector<int32_t> whole_of(areas.size());
  std::iota(whole_of.begin(), whole_of.end(), 0);
  std::vector<float> least(areas.size(), kLeastEdge);
  for (const auto& [pair, seam] : seams) {
    const auto [a, b] = pair;
    const int smaller = areas[a] < areas[b] ? a : b;
    const float edge = (seam.edge + kSeamDoubt * kLeastEdge) / (seam.length + kSeamDoubt / 2);
    if (edge < least[smaller]) least[smaller] = edge, whole_of[smaller] = a + b - smaller;
  }
  for (int32_t& whole : whole_of) {
    while (whole_of[whole] != whole) whole = whole_of[whole];
  }
  return whole_of;
}

}  // namespace

Grouping group(const Answers& answers) {
  const Cells cells(answers);
  const std::vector<Leaf> candidates = find_leaves(cells);
  std::vector<Tally> tallies = count(cells, assign(cells, candidates), candidates.size());
  Grouping result{{}, std::vector<int32_t>(answers.size(), kBackground), {}};
  std::vector<Leaf>& leaves = result.leaves;
  std::vector<int32_t>& leaf_of = result.leaf_of;
  for (size_t l = 0; l < candidates.size(); ++l) {
    const Tally& tally = tallies[l];
    // A scrap is much smaller than the leaf that its own cells speak of.
    if (tally.area >= greater(kLeastArea, kLeastFill * square(candidates[l].size)) &&
        tally.confidence() > kLeastConfidence && tally.mean(tally.foliage) > kLeastFoliage)
      leaves.push_back(candidates[l]);
  }

  const std::vector<int32_t> owners = assign(cells, leaves);
  tallies = count(cells, owners, leaves.size());
  for (size_t l = 0; l < leaves.size(); ++l) leaves[l].confidence = tallies[l].confidence();
  for (size_t i = 0; i < owners.size(); ++i)
    leaf_of[cells.all[i].index] = owners[i] < 0 ? kOrphan : owners[i];
  UnionFind pieces = find_pieces(leaf_of, answers.width);
  std::vector<int> areas(answers.size(), 0), owned;
  for (const Cell& cell : cells.all) ++areas[pieces.find(cell.index)];
  for (const Cell& cell : cells.all) {
    int32_t& leaf = leaf_of[cell.index];
    if (leaf >= 0 && static_cast<float>(areas[pieces.find(cell.index)]) < kStrayShare * tallies[leaf].area)
      leaf = kOrphan;
    if (leaf >= 0) owned.push_back(cell.index);
  }
  adopt_orphans(leaf_of, answers.width, std::move(owned));

  // Clear foliage whose leaves are too small to tell apart still counts, as one doubtful leaf.
  pieces = find_pieces(leaf_of, answers.width);
  std::vector<Tally> masses(answers.size());
  for (const Cell& cell : cells.all) masses[pieces.find(cell.index)].add(cell);
  std::vector<int32_t> leaf_of_mass(answers.size(), kBackground);
  for (const Cell& cell : cells.all) {
    if (leaf_of[cell.index] != kOrphan) continue;
    const Tally& mass = masses[pieces.find(cell.index)];
    int32_t& leaf = leaf_of_mass[pieces.find(cell.index)];
    if (leaf < 0 && mass.area >= 3 * kLeastArea && mass.mean(mass.foliage) > kLeastFoliage) {
      leaf = static_cast<int32_t>(leaves.size());
      leaves.push_back({cell.embedding, std::sqrt(mass.area), mass.confidence()});
    }
    leaf_of[cell.index] = leaf;
  }
  result.whole_of = join_seamless(answers, cells, result);
  return result;
}

}  // namespace rgbdseg::leaves
