#include "plants/rosettes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <tuple>

#include "grid/math.hpp"
#include "grid/union_find.hpp"
#include "plants/foliage.hpp"

namespace rgbdseg::plants {
namespace {

// Prices are in the unit of `Foliage::cost`.
constexpr float kHeartPrice = 2;
constexpr float kPricePerLeaf = 0.3f;   // for parting a plant, since a fuller one has longer stalks
constexpr float kPricePerTouch = 0.5f;  // for parting two leaves that touch
constexpr float kLonePrice = 1;         // for a plant of one leaf

// Lengths are shares of a leaf's.
constexpr float kStalk = 0.3f;  // hearts are first sought this far beyond its rim
constexpr float kNear = 0.3f;
constexpr float kFar = 1.2f;

// A true rosette has leaves on all sides, which cost little.
constexpr float kMostLean = 0.8f;
constexpr float kMostMeanCost = 0.4f;
constexpr float kSlackPerLeaf = 0.03f;
constexpr size_t kLeastLeavesToStandOut = 4;  // with fewer, it is a part of any plant that it touches

// The tufts of a bush point at its middle nearly as well as at their own hearts.
constexpr float kLeastPointing = 0.2f;
constexpr float kPointingKept = 0.7f;
constexpr float kMostFlatness = 0.6f;
constexpr size_t kLeastBush = 6;

constexpr int kRounds = 3;
constexpr size_t kMostLeavesToMerge = 256;  // this bounds the work

struct Plant {
  Point heart;
  std::vector<int> leaves;
  float cost = 0;
};

class Grouper : Foliage {
 public:
  explicit Grouper(const std::vector<Ellipse>& leaves) : Foliage(leaves), plant_of_(leaves.size(), -1) {}

  std::vector<int32_t> run() {
    open_hearts();
    for (int round = 0; round < kRounds; ++round) {
      reassign();
      for (Plant& plant : plants_) settle(plant);
      for (const int plant : smallest_first()) merge_if_cheaper(plant);
    }
    reassign();
    for (const float within : {kNear / 2, kNear, kFar}) unite_bushes(within);
    std::vector<uint8_t> is_true;
    for (const Plant& plant : plants_) is_true.push_back(is_rosette(plant));
    for (const int plant : smallest_first()) {
      if (!is_true[plant])
        join_nearest(plant, kNear);
      else if (plants_[plant].leaves.size() < kLeastLeavesToStandOut)
        join_nearest(plant, kTouching);
    }
    return plant_of_;
  }

 private:
  // The greedy rule of Jain et al. 2003: open the heart that serves free leaves at the least cost for each.
  void open_hearts() {
    const auto place = [&](int candidate) {
      const Ellipse& leaf = leaves_[candidate / 4];
      const Point way =
          candidate & 2 ? Point{leaf.axis.y, -leaf.axis.x} * leaf.width : leaf.axis * leaf.length;
      return leaf.centre + way * (candidate & 1 ? 0.5f + kStalk : -0.5f - kStalk);
    };
    std::vector<float> costs;
    const auto cost_for_each = [&](int candidate) {
      costs.clear();
      for (const int i : neighbours_[candidate / 4]) {
        if (plant_of_[i] < 0) costs.push_back(cost(i, place(candidate)));
      }
      std::sort(costs.begin(), costs.end());
      float sum = kHeartPrice, least = 1e30f;
      for (size_t n = 0; n < costs.size(); ++n) least = lesser((sum += costs[n]) / (n + 1), least);
      return least;
    };
    // An offer is of a candidate, or with a plant, of that open plant to a leaf.
    using Offer = std::tuple<float, int, int>;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    for (int candidate = 0; candidate < 4 * size(); ++candidate)
      offers.emplace(cost_for_each(candidate), candidate, -1);
    for (int free = size(); free > 0;) {
      const auto [price, item, plant] = offers.top();
      offers.pop();
      if (plant >= 0) {
        if (plant_of_[item] < 0) plant_of_[item] = plant, --free;
      } else if (const float now = cost_for_each(item); now > price) {
        offers.emplace(now, item, -1);
      } else {
        for (const int i : neighbours_[item / 4])
          offers.emplace(cost(i, place(item)), i, static_cast<int>(plants_.size()));
        plants_.push_back({place(item), {}});
      }
    }
  }

  // Each leaf takes the cheapest of its neighbours' hearts.
  void reassign() {
    for (Plant& plant : plants_) plant.leaves.clear();
    const std::vector<int32_t> before = plant_of_;
    for (int i = 0; i < size(); ++i) {
      float least = cost(i, plants_[before[i]].heart);
      for (const int other : neighbours_[i]) {
        if (before[other] == plant_of_[i]) continue;
        if (const float own = cost(i, plants_[before[other]].heart); own < least)
          least = own, plant_of_[i] = before[other];
      }
      plants_[plant_of_[i]].leaves.push_back(i);
    }
  }

  // Moves the heart downhill.
  void settle(Plant& plant) const {
    float step = 0;
    for (const int i : plant.leaves) step += 0.4f * scales_[i] / plant.leaves.size();
    plant.cost = cost(plant.leaves, plant.heart);
    for (int move = 0; move < 7; ++move) {
      const Point start = plant.heart;
      float shrink = 0.5f;
      for (const Point way : {Point{1, 0}, Point{-1, 0}, Point{0, 1}, Point{0, -1}}) {
        if (const float there = cost(plant.leaves, start + way * step); there < plant.cost)
          plant.cost = there, plant.heart = start + way * step, shrink = 0.85f;
      }
      step *= shrink;
    }
    plant.cost += plant.leaves.size() == 1 ? kLonePrice : 0;
  }

  std::vector<int> smallest_first() const {
    std::vector<float> areas(plants_.size(), 0);
    for (int i = 0; i < size(); ++i) areas[plant_of_[i]] += leaves_[i].area;
    std::vector<int> order(plants_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return areas[a] < areas[b]; });
    return order;
  }

  // For each other plant near this one, the sum of `weigh` over the gaps between their leaves.
  template <class Weigh>
  std::map<int, float> around(int plant, const Weigh& weigh) const {
    std::map<int, float> sums;
    if (plants_[plant].leaves.size() > kMostLeavesToMerge) return sums;
    for (const int i : plants_[plant].leaves) {
      for (const int other : neighbours_[i]) {
        if (plant_of_[other] != plant) sums[plant_of_[other]] += weigh(gap(i, other));
      }
    }
    return sums;
  }

  void merge_if_cheaper(int plant) {
    const Plant& own = plants_[plant];
    std::tuple<float, int, float> best{1e30f, -1, 0};
    for (const auto& [other, touches] : around(plant, [](float gap) { return gap < kTouching ? 1.f : 0.f; }))
      best = std::min(best, {cost(own.leaves, plants_[other].heart), other, touches});
    const int other = std::get<1>(best);
    if (other < 0 || plants_[other].leaves.size() > kMostLeavesToMerge) return;
    Plant both = plants_[other];
    both.leaves.insert(both.leaves.end(), own.leaves.begin(), own.leaves.end());
    const Point middle = middle_of(both.leaves);
    if (cost(both.leaves, middle) < cost(both.leaves, both.heart)) both.heart = middle;
    settle(both);
    const float price = kHeartPrice + kPricePerLeaf * own.leaves.size() + kPricePerTouch * std::get<2>(best);
    if (both.cost < own.cost + plants_[other].cost + price) hand_over(plant, other), plants_[other] = both;
  }

  bool is_rosette(const Plant& plant) const {
    Point lean;
    float total = 0, costs = 0;
    for (const int i : plant.leaves) {
      const float weight = std::sqrt(leaves_[i].area);
      const Point spoke = leaves_[i].centre - plant.heart;
      lean = lean + spoke * (weight / (spoke.length() + 1e-6f));
      total += weight, costs += weight * cost(i, plant.heart);
    }
    return lean.length() < kMostLean * total &&
           costs < (kMostMeanCost + kSlackPerLeaf * plant.leaves.size()) * total;
  }

  // Leaves on long stalks fall into tufts. Those are one plant if they point at their common middle.
  void unite_bushes(float within) {
    UnionFind bushes(static_cast<int>(plants_.size()));
    for (int i = 0; i < size(); ++i) {
      for (const int other : neighbours_[i]) {
        if (plant_of_[i] != plant_of_[other] && gap(i, other) < within)
          bushes.unite(plant_of_[i], plant_of_[other]);
      }
    }
    std::map<int, std::vector<int>> leaves_of;
    for (int i = 0; i < size(); ++i) leaves_of[bushes.find(plant_of_[i])].push_back(i);
    for (const auto& [first, leaves] : leaves_of) {
      if (leaves.size() < kLeastBush || leaves.size() == plants_[first].leaves.size()) continue;
      const Point middle = middle_of(leaves);
      if (flatness(leaves, middle) > kMostFlatness) continue;  // a row of plants
      const float together = pointing(leaves, [&](int) { return middle; });
      if (together < kLeastPointing ||
          together < kPointingKept * pointing(leaves, [&](int i) { return plants_[plant_of_[i]].heart; }))
        continue;
      for (const int i : leaves) {
        if (plant_of_[i] != first) hand_over(plant_of_[i], first);
      }
      plants_[first].heart = middle;
    }
  }

  // A bush, or a plant seen from the side, has no one heart. Its parts are known only by lying together.
  void join_nearest(int plant, float within) {
    std::pair<float, int> best{0, -1};
    for (const auto& [other, closeness] :
         around(plant, [&](float gap) { return greater(within - gap, 0); })) {
      if (closeness > best.first) best = {closeness, other};
    }
    if (best.second >= 0) hand_over(plant, best.second);
  }

  void hand_over(int from, int to) {
    for (const int i : plants_[from].leaves) plant_of_[i] = to, plants_[to].leaves.push_back(i);
    plants_[from].leaves.clear();
  }

  std::vector<int32_t> plant_of_;
  std::vector<Plant> plants_;
};

}  // namespace

std::vector<int32_t> group_rosettes(const std::vector<Ellipse>& leaves) { return Grouper(leaves).run(); }

}  // namespace rgbdseg::plants
