#include "tracking/still_scene.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace rgbdseg::tracking {
namespace {

constexpr size_t kMostImprints = 1000;
// For how many frames the method may still find an object in a changed place that it has called background.
constexpr int kRevealedFrames = 8, kArrivedFrames = 30;
constexpr int kSettlingFrames = 8, kUncoveredFrames = 60;

}  // namespace

StillScene::StillScene(int width, int height)
    : grid_(width, height), now_(grid_.window), view_(grid_.window) {
  const int size = grid_.window.size();
  label_of_.resize(size), novelty_.resize(size);
  is_background_.resize(size), unexplained_for_.resize(size), disputed_for_.resize(size);
}

bool StillScene::review(Image<const Rgb> color, Image<const float> depth, Image<const int32_t> labels,
                        std::vector<uint8_t> is_object, bool known_to_move) {
  const bool was_resting = resting_;
  is_object_ = std::move(is_object), awaits_paint_ = true;
  released_.clear();
  heirs_.assign(is_object_.size(), 0);
  claims_.assign(is_object_.size(), Claim::whole);
  find_runs(labels, runs_);
  // A camera that has leapt is likely to go on, so its view is not worth keeping.
  const bool has_view = std::exchange(has_view_, !known_to_move);
  if (known_to_move) {
    imprints_.clear(), newcomers_.clear();
    views_ = 2;
    return resting_ = false;
  }
  for (int row = 1; row + 1 < grid_.window.height; ++row) {
    const int32_t* line = labels.row(grid_.middle(row, grid_.height));
    for (int column = 1; column + 1 < grid_.window.width; ++column)
      label_of_[row * grid_.window.width + column] = line[grid_.middle(column, grid_.width)];
  }
  now_.sample(grid_, color, depth, labels);
  const Noise noise = has_view ? estimate_noise(view_, now_) : Noise();
  now_.finish(noise.gain);
  resting_ = has_view && camera_rests(noise);
  age_ = resting_ ? std::min(age_ + 1, kSettlingFrames) : 0;
  if (!resting_) {
    views_ = std::min(views_ + 1, 2);
    imprints_.clear(), newcomers_.clear();
    // Or else the gain would follow a drifting exposure to its limit.
    if (std::any_of(noise.gain.begin(), noise.gain.end(),
                    [](float gain) { return gain < 0.8f || gain > 1.25f; }))
      now_.finish({1 / noise.gain[0], 1 / noise.gain[1], 1 / noise.gain[2]});
    std::swap(view_, now_);
    for (size_t i = 0; i < label_of_.size(); ++i)
      is_background_[i] = !is_object_[label_of_[i]] & (view_[Cells::kRed][i] >= 0);
    std::fill(unexplained_for_.begin(), unexplained_for_.end(), 0);
    std::fill(disputed_for_.begin(), disputed_for_.end(), 0);
    return false;
  }
  if (!was_resting) take_imprints(view_);
  for (Imprint& imprint : imprints_) {
    imprint.check(now_, noise);
    // It may have been no more than a shadow, or have gone where no depth shows it.
    int cells = 0, bare = 0;
    imprint.for_cells(
        [&](int cell, Change) { ++cells, bare += is_background_[cell] && changes_[cell] == Change::none; });
    if (bare > 0.7f * cells) imprint.presence = Presence::changed;
  }
  mark_novelty();
  const std::vector<Agreement> agreements = find_agreements();
  const bool overruled = release_disputed(agreements);
  if (release_outgrown(agreements) || overruled) mark_novelty();
  weigh_claims();
  const auto changed = [](const Imprint& imprint) { return imprint.presence == Presence::changed; };
  for (const Imprint& imprint : imprints_) {
    if (changed(imprint)) released_[imprint.id] = {imprint.has_rested, imprint.uncovered_for};
  }
  imprints_.erase(std::remove_if(imprints_.begin(), imprints_.end(), changed), imprints_.end());
  return true;
}

// The frame in which a camera stops may be blurred, so the next few can outvote it.
int StillScene::dispute_limit() const { return views_ > 1 && age_ < kSettlingFrames ? 3 : 150; }

bool StillScene::camera_rests(const Noise& noise) {
  compare(view_, now_, noise, changes_);
  int open = 0, wrong = 0;
  for (const Change change : changes_) {
    open += (change != Change::covered) & (change != Change::masked);
    wrong += (change == Change::drifted) | (change == Change::altered);
  }
  const std::vector<uint8_t> all(changes_.size(), 1);
  if (wrong > 0.3f * open) return false;
  const auto kept = [&](Spared spared) {
    return count_edges(view_, now_, noise, changes_, all, spared).share_kept(10);
  };
  // Without depth, an arm may blot out most edges, but it leaves the others exactly in place.
  const float share = kept(Spared::no_others);
  return share > 0.55f || (share > 0.2f && kept(Spared::obscured_and_shaded) > 0.8f);
}

void StillScene::take_imprints(const Cells& look) {
  std::map<int32_t, std::vector<Run>> objects;
  for (const Run& run : newcomers_) objects[run.label].push_back(run);
  newcomers_.clear();
  std::vector<int32_t> ids;
  for (const auto& object : objects) ids.push_back(object.first);
  forget(ids);
  for (auto& [id, runs] : objects) {
    if (imprints_.size() == kMostImprints) break;
    Imprint& imprint = imprints_.emplace_back(id, std::move(runs), grid_, look);
    if (&look == &view_) {
      imprint.settled = true, imprint.is_creeping = views_ > 1, imprint.standing = kSureStanding;
    } else if (const auto earlier = released_.find(id); earlier != released_.end()) {
      imprint.settled = earlier->second.has_rested, imprint.is_creeping = true;
      imprint.uncovered_for = earlier->second.uncovered_for;
    } else {
      int balance = 0;
      imprint.for_cells([&](int cell, Change) { balance += novelty_[cell] == Novelty::revealed ? 1 : -1; });
      imprint.uncovered_for = balance > 0 ? kUncoveredFrames : 0;
    }
  }
}

void StillScene::forget(const std::vector<int32_t>& ids) {
  const auto listed = [&](const Imprint& imprint) {
    return std::find(ids.begin(), ids.end(), imprint.id) != ids.end();
  };
  imprints_.erase(std::remove_if(imprints_.begin(), imprints_.end(), listed), imprints_.end());
}

void StillScene::learn_background() {
  for (Imprint& imprint : imprints_) {
    if (imprint.presence != Presence::shown) continue;
    imprint.for_cells([&](int cell, Change change) {
      unexplained_for_[cell] = 0;
      if (!imprint.has_rested && !is_background_[cell] && change == Change::none) view_.copy_cell(now_, cell);
    });
    imprint.settled = imprint.has_rested = true;
  }
  for (size_t i = 0; i < novelty_.size(); ++i) {
    const int32_t label = label_of_[i];
    const bool disputed = is_object_[label] && is_background_[i] && novelty_[i] == Novelty::background;
    disputed_for_[i] = disputed ? disputed_for_[i] + 1 : 0;
    if (disputed_for_[i] >= dispute_limit()) is_background_[i] = false;

    const bool is_loose = is_object_[label] && claims_[label] != Claim::nothing;
    const bool unexplained = novelty_[i] >= Novelty::faint && !is_loose;
    // A part that an object could not yet take, because it was covered, waits for it.
    if (unexplained && is_object_[label] && novelty_[i] == Novelty::revealed) continue;
    unexplained_for_[i] = unexplained ? unexplained_for_[i] + 1 : 0;
    if (unexplained_for_[i] < (novelty_[i] == Novelty::revealed ? kRevealedFrames : kArrivedFrames)) continue;
    view_.copy_cell(now_, static_cast<int>(i));
    is_background_[i] = true, unexplained_for_[i] = 0;
  }
}

}  // namespace rgbdseg::tracking
