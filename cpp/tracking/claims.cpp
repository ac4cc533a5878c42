// The part of StillScene that decides where the method's segments are believed.
#include <algorithm>
#include <cmath>

#include "tracking/still_scene.hpp"

namespace rgbdseg::tracking {
namespace {

constexpr int kJoinedFrames = 2;

struct MeanLook {
  void add(const Cells& cells, int cell) {
    for (int plane = 0; plane <= Cells::kDepth; ++plane) {
      const float value = cells[plane][cell];
      if (value >= 0) sums[plane] += value, ++counts[plane];
    }
  }
  float operator[](int plane) const { return sums[plane] / counts[plane]; }
  bool is_like(const MeanLook& other) const {
    for (int c = 0; c < 3; ++c) {
      if (!(std::abs((*this)[c] - other[c]) < 20)) return false;
    }
    return !(std::abs((*this)[Cells::kDepth] / other[Cells::kDepth] - 1) > 0.04f);
  }

  std::array<float, 4> sums{}, counts{};
};

}  // namespace

void StillScene::mark_novelty() {
  using N = Novelty;
  // By change: none, shaded, drifted, altered, covered, obscured, masked.
  constexpr N kOnUnknown[] = {N::revealed, N::revealed, N::revealed,  N::revealed,
                              N::arrived,  N::revealed, N::background};
  constexpr N kOnBackground[] = {N::background, N::faint,   N::arrived,   N::arrived,
                                 N::arrived,    N::arrived, N::background};
  for (size_t i = 0; i < novelty_.size(); ++i) {
    novelty_[i] = is_background_[i] ? kOnBackground[static_cast<int>(changes_[i])]
                                    : kOnUnknown[static_cast<int>(changes_[i])];
    // An arm may have been taken for background.
    if (changes_[i] == Change::altered && now_[Cells::kDepth][i] > 1.05f * view_[Cells::kFar][i])
      novelty_[i] = N::revealed;
  }
  for (const Imprint& imprint : imprints_) {
    const Presence presence = imprint.presence;
    if (presence == Presence::changed && imprint.disputed >= dispute_limit()) continue;
    imprint.for_cells([&](int cell, Change change) {
      Novelty& novelty = novelty_[cell];
      if (change == Change::masked || novelty == N::held) return;
      if (presence == Presence::shown) {
        novelty = looks_unchanged(change) ? N::held : N::arrived;
      } else if (novelty == N::background) {
        return;
      } else if (presence == Presence::changed) {
        novelty = change <= Change::shaded ? N::freed : novelty;
      } else if (novelty == N::revealed) {
        novelty = looks_unchanged(change) ? N::faint : N::arrived;
      }
    });
  }
  std::vector<int> specks;
  for (int i = 0, size = grid_.window.size(), width = grid_.window.width; i < size; ++i) {
    if (!is_new(i)) continue;
    int around = 0;
    for (const int j : {i - width, i, i + width}) around += is_new(j - 1) + is_new(j) + is_new(j + 1);
    if (around < 4) specks.push_back(i);
  }
  for (const int i : specks) novelty_[i] = N::faint;
}

std::vector<StillScene::Agreement> StillScene::find_agreements() const {
  std::vector<int> areas(is_object_.size()), shared(is_object_.size());
  for (const int32_t label : label_of_) ++areas[label];
  std::vector<Agreement> agreements;
  for (const Imprint& imprint : imprints_) {
    int in_sight = 0, best = 0;
    imprint.for_cells([&](int cell, Change change) {
      if (!looks_unchanged(change)) return;
      ++in_sight;
      if (++shared[label_of_[cell]] > shared[best]) best = label_of_[cell];
    });
    const int common = is_object_[best] ? shared[best] : 0;
    imprint.for_cells([&](int cell, Change) { shared[label_of_[cell]] = 0; });
    agreements.push_back(
        {best, common, 2 * common > in_sight, common > 0.7f * (areas[best] + in_sight - common)});
  }
  return agreements;
}

// Lets go of the objects that the method has overruled: by denying a newcomer, by disputing an object for
// long, or by finding that a piece which came out from behind something belongs to an older object.
bool StillScene::release_disputed(const std::vector<Agreement>& agreements) {
  bool released = false;
  std::vector<Imprint*> oldest(is_object_.size());
  for (size_t i = 0; i < imprints_.size(); ++i) {
    Imprint& imprint = imprints_[i];
    const Agreement& agreement = agreements[i];
    if (imprint.presence == Presence::shown && imprint.is_doubtful && !agreement.within)
      imprint.presence = Presence::obscured, released = true;
    if (imprint.presence != Presence::shown || imprint.is_hidden) continue;
    imprint.disputed = agreement.same ? 0 : imprint.disputed + 1;
    if (imprint.standing < kSureStanding) imprint.standing += is_object_[agreement.label] ? 1 : -1;
    if (imprint.is_creeping && agreement.same) {  // the method's outline is as good, and does not lag
      imprint.presence = Presence::changed, heirs_[agreement.label] = imprint.id, released = true;
      continue;
    }
    Imprint*& elder = oldest[agreement.label];
    const bool joins = agreement.within && elder && imprint.uncovered_for > 0;
    imprint.joined = joins ? imprint.joined + 1 : 0;
    imprint.uncovered_for = std::max(imprint.uncovered_for - 1, 0);
    if (agreement.within && !elder) elder = &imprint;
    if (imprint.joined >= kJoinedFrames)
      elder->presence = Presence::changed, heirs_[agreement.label] = elder->id;
    if (imprint.joined >= kJoinedFrames || imprint.standing <= 0 || imprint.disputed >= dispute_limit())
      imprint.presence = Presence::changed, released = true;
  }
  return released;
}

// An object is let go if its segment has gained a part that was hidden, or one that looks like the rest.
// Anything else that the method joins to it is another thing.
bool StillScene::release_outgrown(const std::vector<Agreement>& agreements) {
  struct Tally {
    int revealed = 0, arrived = 0, freed = 0, held = 0;
    MeanLook arrival;
    Imprint* holder = nullptr;  // the one with the most cells here
  };
  std::vector<Tally> tallies(is_object_.size());
  for (int i = 0, size = grid_.window.size(); i < size; ++i) {
    if (!is_new(i) || !is_object_[label_of_[i]] || !is_amid_new(i)) continue;
    Tally& tally = tallies[label_of_[i]];
    tally.revealed += novelty_[i] == Novelty::revealed, tally.freed += novelty_[i] == Novelty::freed;
    if (novelty_[i] == Novelty::arrived) ++tally.arrived, tally.arrival.add(now_, i);
  }
  for (size_t i = 0; i < imprints_.size(); ++i) {
    Tally& tally = tallies[agreements[i].label];
    if (imprints_[i].presence == Presence::shown && agreements[i].within && agreements[i].cells > tally.held)
      tally.held = agreements[i].cells, tally.holder = &imprints_[i];
  }
  bool released = false;
  for (size_t label = 0; label < tallies.size(); ++label) {
    const Tally& tally = tallies[label];
    Imprint* holder = tally.holder;
    const float enough = 1 + 0.01f * tally.held;
    if (tally.freed > tally.held) continue;  // the segment is more another object's, which was let go
    // What is covered of an object would be forgotten with it.
    if (!holder || holder->is_covered || heirs_[label] || std::max(tally.revealed, tally.arrived) < enough)
      continue;
    if (holder->is_hidden || tally.revealed < std::max<float>(enough, tally.arrived)) {
      MeanLook own;
      holder->for_cells([&](int cell, Change change) {
        if (looks_unchanged(change)) own.add(now_, cell);
      });
      if (holder->settled && !own.is_like(tally.arrival)) continue;
    }
    holder->presence = Presence::changed, heirs_[label] = holder->id, released = true;
  }
  return released;
}

// Lone cells are new by noise, and lines of them by an edge that trembles or passes.
bool StillScene::is_amid_new(int cell) const {
  const int width = grid_.window.width;
  const auto joins = [&](int other) { return is_new(other) && label_of_[other] == label_of_[cell]; };
  return (joins(cell - 1) || joins(cell + 1)) && (joins(cell - width) || joins(cell + width)) &&
         joins(cell - 1) + joins(cell + 1) + joins(cell - width) + joins(cell + width) >= 3;
}

void StillScene::weigh_claims() {
  struct Tally {
    int cells = 0, held = 0, changed = 0, solid = 0;
  };
  std::vector<Tally> tallies(is_object_.size());
  for (int i = 0, size = grid_.window.size(); i < size; ++i) {
    Tally& tally = tallies[label_of_[i]];
    ++tally.cells, tally.held += novelty_[i] == Novelty::held, tally.changed += novelty_[i] >= Novelty::faint;
    // A place that was laid bare is no object merely because a segment of old background reaches into it.
    if (is_new(i) && (novelty_[i] != Novelty::revealed || !is_object_[label_of_[i]]))
      tally.solid += is_amid_new(i);
  }
  for (size_t label = 1; label < tallies.size(); ++label) {
    const Tally& tally = tallies[label];
    const bool solid = tally.solid >= 3 || heirs_[label];
    const bool mostly_new = tally.changed >= std::clamp(tally.cells, 1, 3) &&
                            tally.changed >= 0.4f * (tally.cells - (solid ? tally.held : 0));
    claims_[label] = mostly_new ? Claim::whole : solid ? Claim::new_cells : Claim::nothing;
  }
}

}  // namespace rgbdseg::tracking
