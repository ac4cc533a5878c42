#include "tracking/matching.hpp"

#include <algorithm>
#include <cmath>

namespace rgbdseg::tracking {
namespace {

constexpr double kLeastScore = 0.06;
constexpr double kColorSpread = 45, kDepthSpread = 0.15;  // in levels, and in log depth
constexpr size_t kVoters = 48;

struct Move {
  double x = 0, y = 0;

  double squared() const { return x * x + y * y; }
  Move operator-(Move other) const { return {x - other.x, y - other.y}; }
};

struct WeightedMoves {
  void add(Move move, double share) { sum.x += share * move.x, sum.y += share * move.y, weight += share; }
  // `doubt` is the weight of a vote for standing still.
  Move mean(double doubt) const { return {sum.x / (weight + doubt), sum.y / (weight + doubt)}; }

  Move sum;
  double weight = 0;
};

double squared(double value) { return value * value; }

struct Pair {
  Pair(const Track& track, const Summary& now) {
    const Summary& before = track.summary;
    const double colors =
        squared(before.red - now.red) + squared(before.green - now.green) + squared(before.blue - now.blue);
    const double depths = squared((before.log_depth - now.log_depth) / kDepthSpread);
    likeness = 1 / (1 + colors / squared(kColorSpread) + (depths > 0 ? depths : 0));
    sizes = std::min(before.area, now.area) / std::max(before.area, now.area);
    if (squared(squared(likeness)) * sizes < squared(squared(track.least_likeness))) likeness = 0;
    move = {now.x - before.x, now.y - before.y};
  }

  double likeness, sizes;
  Move move;
};

struct Candidate {
  double weight;
  int track, object;
};

// Heaviest first. Ties keep their order, and NaN is never let in.
void rank(std::vector<Candidate>& candidates) {
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.weight > b.weight; });
}

// The displacement that most of the look-alike pairs agree on.
Move common_move(const std::vector<Track>& tracks, const std::vector<Summary>& seen, int width) {
  std::vector<Candidate> voters;
  for (int i = 0; i < static_cast<int>(tracks.size()); ++i) {
    for (int j = 0; tracks[i].unseen == 0 && j < static_cast<int>(seen.size()); ++j) {
      const Pair pair(tracks[i], seen[j]);
      const double weight =
          squared(pair.likeness * pair.sizes) / (1 + pair.move.squared() / squared(0.12 * width));
      if (weight > 1e-3) voters.push_back({weight, i, j});
    }
  }
  rank(voters);
  voters.resize(std::min(voters.size(), kVoters));
  std::vector<Move> votes;
  for (const Candidate& voter : voters) votes.push_back(Pair(tracks[voter.track], seen[voter.object]).move);
  WeightedMoves best;
  for (const Move vote : votes) {
    WeightedMoves support;
    for (size_t i = 0; i < votes.size(); ++i)
      support.add(votes[i], voters[i].weight / squared(1 + (votes[i] - vote).squared() / 2));
    if (support.weight > best.weight) best = support;
  }
  return best.mean(0.02);
}

// Raises each object's entry of `fits` to `share` of how well the track covers it after `shift`.
void try_shift(const Track& track, Move shift, double share, const std::vector<Summary>& seen,
               Image<const int32_t> rows, std::vector<double>& fits) {
  const Summary& before = track.summary;
  std::vector<int> hits(seen.size());
  for (const auto& offset : *track.offsets) {
    const double x = before.x + offset[0] + shift.x + 0.5, y = before.y + offset[1] + shift.y + 0.5;
    if (!(x >= 0 && y >= 0 && x < rows.width && y < rows.height)) continue;
    if (const auto row = static_cast<size_t>(rows(static_cast<int>(x), static_cast<int>(y)));
        row < hits.size())
      ++hits[row];
  }
  for (size_t j = 0; j < seen.size(); ++j) {
    const Summary& now = seen[j];
    const double distance =
        (Move{now.x - before.x, now.y - before.y} - shift).squared() / (before.area + now.area + 8);
    if (!hits[j] && distance > 8) continue;
    const double overlap =
        std::min(hits[j] * before.area / kSamples, now.area) / std::sqrt(before.area * now.area);
    // Small or fast things may not overlap their last place at all.
    const double nearness =
        std::min(before.area, now.area) / std::max(before.area, now.area) * std::exp(-distance);
    fits[j] = std::max(fits[j], share * (overlap + 0.3 * nearness));
  }
}

// Things at different distances move differently, so each follows its matched neighbours.
void move_along(std::vector<Track>& tracks, const std::vector<Summary>& seen,
                const std::vector<int32_t>& matches, Move shift) {
  struct Leader {
    Move place, move;
    double weight;
  };
  std::vector<Leader> leaders;
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (matches[i] < 0) continue;
    const Pair pair(tracks[i], seen[matches[i]]);
    leaders.push_back({{tracks[i].summary.x, tracks[i].summary.y},
                       pair.move - shift,
                       squared(squared(pair.sizes * pair.likeness))});
  }
  for (Track& track : tracks) {
    Summary& summary = track.summary;
    WeightedMoves pull;
    for (const Leader& leader : leaders)
      pull.add(leader.move, leader.weight / ((leader.place - Move{summary.x, summary.y}).squared() + 100));
    summary.x += shift.x + pull.mean(1e-4).x, summary.y += shift.y + pull.mean(1e-4).y;
  }
}

}  // namespace

std::vector<int32_t> match(std::vector<Track>& tracks, const std::vector<Summary>& seen,
                           Image<const int32_t> rows) {
  const Move shift = common_move(tracks, seen, rows.width);
  std::vector<Candidate> candidates;
  std::vector<double> fits;
  for (int i = 0; i < static_cast<int>(tracks.size()); ++i) {
    const Track& track = tracks[i];
    fits.assign(seen.size(), 0);
    try_shift(track, shift, 1, seen, rows, fits);
    if (track.placed) try_shift(track, {}, 0.8, seen, rows, fits);
    // A fragment that was seen once must not take an object from the track that has long followed it.
    const double sightings = static_cast<double>(track.sightings);
    const double trust = (track.unseen ? 0.9 : 1) * sightings / (sightings + (track.placed ? 3 : 0.6));
    for (int j = 0; j < static_cast<int>(seen.size()); ++j) {
      if (!(fits[j] > kLeastScore)) continue;
      const Pair pair(track, seen[j]);
      // Where the place is sure, colour counts less, since an object's sides differ. Of a split object,
      // the bulk gets the id.
      const double likeness = track.placed ? std::sqrt(pair.likeness) : pair.likeness;
      const double resemblance = track.placed ? std::sqrt(likeness * pair.sizes) : likeness;
      if (fits[j] * likeness > kLeastScore) candidates.push_back({fits[j] * resemblance * trust, i, j});
    }
  }
  rank(candidates);
  std::vector<int32_t> matches(tracks.size(), -1);
  std::vector<uint8_t> taken(seen.size());
  for (const auto& [weight, track, object] : candidates) {
    if (matches[track] < 0 && !taken[object]) matches[track] = object, taken[object] = true;
  }
  move_along(tracks, seen, matches, shift);
  return matches;
}

}  // namespace rgbdseg::tracking
