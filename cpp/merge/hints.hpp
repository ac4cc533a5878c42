// What the leaf network says of macropixels and regions, as features for a model that is guided by it.
// A model that is not guided has none of these features, and does not pay for them.
#pragma once

#include "leaves/group.hpp"
#include "merge/macropixels.hpp"

namespace rgbdseg::merge {

// Sums over an area, which add when regions merge.
struct Hint {
  float area = 0, foliage = 0;
  // The rest count by foliage, since the network says nothing sensible elsewhere.
  float seam = 0, certainty = 0, log_size = 0, identity2 = 0;
  leaves::Embedding embedding{};
  // The network's own leaf that covers most of it, or -1, and by what area that leaf leads the others.
  int32_t leaf = -1;
  float lead = 0;

  void add(const Hint& other);
  float mean(float sum) const { return sum / (foliage + 1e-6f); }
  float foliage_share() const { return foliage / greater(area, 1e-6f); }
};

class Hints {
 public:
  // The answers cover the same view as the surface.
  Hints(const leaves::Answers& answers, const Surface& surface, const Macropixels& macropixels,
        ThreadPool& pool);

  const Hint& of(int macropixel) const { return items_[macropixel]; }
  // For an area of 1 at a place on the grid.
  Hint at(float x, float y) const;

  template <class AnyRow>
  void describe(const Hint& hint, AnyRow& row) const {
    float length2 = 0;
    for (int d = 2; d < leaves::kDimensions; ++d) length2 += square(hint.mean(hint.embedding[d]));
    const bool known = hint.leaf >= 0;
    const float log_area = rough_log2(hint.area * cell_area_ + 1e-3f);
    row("foliage", 4, hint.foliage_share() - 0.5f, "its probability of being leaf, less a half");
    row("seam", 4, hint.mean(hint.seam), "the probability that leaves meet in it");
    row("certainty", 3, hint.mean(hint.certainty), "how sure the embedding is");
    row("fill", 0.6f, log_area - 2.885f * hint.mean(hint.log_size),
        "log2 of its area over the area expected of its leaf");
    row("mixture", 3, std::sqrt(greater(hint.mean(hint.identity2) - length2, 0)),
        "the deviation of its identities");
    row("lead", 2, (known ? 1 : -1) * hint.lead / greater(hint.area, 1e-6f),
        "how clearly it lies on one of the network's leaves, or on none");
    row("leaf_share", 0.6f, known ? log_area - rough_log2(whole_areas_[whole(hint)]) : 0,
        "log2 of its area over that leaf's");
    row("leaf_confidence", 2, known ? grouping_.leaves[hint.leaf].confidence : 0, "that leaf's confidence");
  }

  template <class AnyRow>
  void compare(const Hint& a, const Hint& b, AnyRow& row) const {
    float aim = 0, identity = 0;
    for (int d = 0; d < leaves::kDimensions; ++d)
      (d < 2 ? aim : identity) += square(a.mean(a.embedding[d]) - b.mean(b.embedding[d]));
    const float least_size = lesser(a.mean(a.log_size), b.mean(b.log_size)),
                both = lesser(a.foliage_share(), b.foliage_share());
    row("aim_gap", 1.5f, both * std::sqrt(aim) / (leaves::kSpread * fast_exp(least_size) + 1),
        "the distance of the middles that they point to, in spreads");
    row("identity_gap", 2, both * std::sqrt(identity), "the distance of their identities");
    row("foliage_gap", 4, std::abs(a.foliage_share() - b.foliage_share()),
        "the gap in their probabilities of being leaf");
    row("same_part", 1, a.leaf == b.leaf, "whether they lie in one cluster of embeddings, or both in none");
    row("same_leaf", 1, whole(a) == whole(b),
        "whether they lie on one of the network's leaves, or both on none");
  }

  // For two macropixels, which have no order.
  template <class AnyRow>
  void describe_neighbours(const Hint& a, const Hint& b, AnyRow& row) const {
    row.group("hints", "The leaf network on the two");
    compare(a, b, row);
    row("foliage", 2, a.foliage_share() + b.foliage_share() - 1,
        "the sum of their probabilities of being leaf, less 1");
    row("seam", 2, a.mean(a.seam) + b.mean(b.seam), "the sum of the probabilities that leaves meet in them");
    row("certainty", 3, lesser(a.mean(a.certainty), b.mean(b.certainty)),
        "how sure the less sure embedding is");
  }

  template <class AnyRow>
  void describe_pair(const Hint& smaller, const Hint& larger, AnyRow& row) const {
    row.group("smaller_hint", "The leaf network on the smaller region");
    describe(smaller, row);
    row.group("larger_hint", "The leaf network on the larger region");
    describe(larger, row);
    row.group("hints", "The leaf network on the two");
    compare(smaller, larger, row);
  }

  template <class AnyRow>
  void describe_pixel(const Hint& pixel, const Hint& own, const Hint& rival, AnyRow& row) const {
    row.group("hint", "The leaf network on the grid pixel");
    row("choice", 4, (pixel.foliage - 0.5f) * (rival.foliage_share() - own.foliage_share()),
        "how far its foliage is more like the rival's");
    row("seam", 3, pixel.mean(pixel.seam), "the probability that leaves meet in it");
    row.group("own_hint", "The leaf network on the grid pixel and its own segment");
    compare(pixel, own, row);
    row.group("rival_hint", "The leaf network on the grid pixel and the rival");
    compare(pixel, rival, row);
  }

 private:
  int whole(const Hint& hint) const { return hint.leaf < 0 ? -1 : grouping_.whole_of[hint.leaf]; }

  leaves::Answers answers_;
  leaves::Grouping grouping_;
  float scale_x_, scale_y_, cell_area_;  // cells for each grid pixel
  std::vector<float> whole_areas_;
  Buffer<Hint> items_;
};

}  // namespace rgbdseg::merge
