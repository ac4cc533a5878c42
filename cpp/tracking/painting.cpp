// The part of StillScene that turns imprints and believed segments into pixels.
#include <algorithm>
#include <utility>

#include "tracking/still_scene.hpp"

namespace rgbdseg::tracking {

void StillScene::believed(int step, Image<int32_t> result) const {
  for (const Run& run : runs_) {
    if (run.y % step) continue;
    const Claim claim = claims_[run.label];
    for (int x = ceil_div(run.begin, step); x * step < run.end; ++x) {
      bool believe = claim != Claim::nothing;
      if (believe && resting_) {
        const int cell = grid_.at(x * step, run.y);
        believe = claim == Claim::whole ? novelty_[cell] != Novelty::held : is_new(cell);
      }
      result(x, run.y / step) = believe ? run.label : 0;
    }
  }
}

// For each label, the background segment that it borders most, or `label_count()` if there is none.
std::vector<int32_t> StillScene::surroundings() const {
  std::vector<int32_t> best(is_object_.size(), label_count());
  std::vector<int> lead(is_object_.size());
  // A majority vote in one pass. An object that borders only objects takes the last background passed.
  int32_t passed = label_count();
  for (size_t i = 0; i < runs_.size(); ++i) {
    const int32_t label = runs_[i].label;
    if (!is_object_[label]) {
      best[label] = label, passed = label ? label : passed;
      continue;
    }
    if (best[label] == label_count()) best[label] = passed;
    for (const size_t j : {i - 1, i + 1}) {
      if (j >= runs_.size() || runs_[j].y != runs_[i].y) continue;
      const int32_t other = runs_[j].label;
      if (other == 0 || is_object_[other]) continue;
      if (lead[label] == 0) best[label] = other;
      lead[label] += other == best[label] ? 1 : -1;
    }
  }
  return best;
}

std::vector<int32_t> StillScene::paint(const std::vector<int32_t>& ids, Image<int32_t> result) {
  awaits_paint_ = false;
  const std::vector<int32_t> around = resting_ ? surroundings() : std::vector<int32_t>();
  for (const Run& run : runs_)
    fill(result, run, ids[claims_[run.label] == Claim::whole ? run.label : around[run.label]]);
  std::vector<int32_t> loose, present;
  for (int label = 0; label < label_count(); ++label) {
    if (is_object_[label] && claims_[label] != Claim::nothing) loose.push_back(ids[label]);
  }
  std::sort(loose.begin(), loose.end());

  std::vector<Run> painted;
  if (resting_) {
    for (const Imprint& imprint : imprints_) {
      if (imprint.presence == Presence::shown) imprint.paint(result);
    }
    // What is new lies in front of the imprints. A segment that is new as a whole gives its own outline,
    // which may run through the cells beside the new ones.
    for (const Run& run : runs_) {
      const Claim claim = claims_[run.label];
      if (run.label == 0) fill(result, run, 0);
      if (run.label == 0 || claim == Claim::nothing) continue;
      const int width = grid_.window.width, first = grid_.row(run.y) * width;
      for (int column = grid_.column(run.begin), last = grid_.column(run.end - 1); column <= last; ++column) {
        const int cell = first + column, x = (column - 1) * grid_.side;
        if (is_new(cell) || (claim == Claim::whole && (is_new(cell - 1) || is_new(cell + 1) ||
                                                       is_new(cell - width) || is_new(cell + width))))
          fill(result, {run.y, std::max(run.begin, x), std::min(run.end, x + grid_.side), 0}, ids[run.label]);
      }
    }
    find_runs(result, painted);
  } else {
    painted = runs_;
    for (Run& run : painted) run.label = ids[run.label];
  }

  std::vector<uint8_t> seen(*std::max_element(ids.begin(), ids.end()) + size_t{1});
  for (const Run& run : painted) {
    if (static_cast<size_t>(run.label) >= seen.size()) seen.resize(run.label + size_t{1});
    if (!std::exchange(seen[run.label], 1)) present.push_back(run.label);
    if (has_view_ && std::binary_search(loose.begin(), loose.end(), run.label)) newcomers_.push_back(run);
  }
  if (resting_) learn_background(), take_imprints(now_);
  return present;
}

}  // namespace rgbdseg::tracking
