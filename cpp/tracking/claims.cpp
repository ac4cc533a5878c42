// The part of StillScene that decides where the method's segments are believed.
#include <algorithm>
#include <cmath>

#include "tracking/still_scene.hpp"

namespace rgbdseg::tracking {
namespace {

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
  for (size_t i = 0; i < novelty_.size(); ++i)
    novelty_[i] = (is_background_[i] ? kOnBackground : kOnUnknown)[static_cast<int>(changes_[i])];
  for (const Imprint& imprint : imprints_) {
    const bool shown = imprint.presence == Presence::shown;
    if (!shown && (imprint.presence != Presence::changed || imprint.disputed >= dispute_limit())) continue;
    imprint.for_cells([&](int cell, Change change) {
      Novelty& novelty = novelty_[cell];
      if (change == Change::masked) return;
      if (shown && looks_unchanged(change))
        novelty = N::held;
      else if (novelty == N::held)
        return;
      else if (shown)
        novelty = N::arrived;
      else if (change <= Change::shaded && novelty != N::background)
        novelty = N::freed;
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

// An object is let go if its segment has gained a part that was hidden, or one that looks like the rest.
// Anything else that the method joins to it is another thing. Also counts the frames of dispute.
bool StillScene::release_outgrown() {
  struct Tally {
    int cells = 0, revealed = 0, arrived = 0, held = 0;
    MeanLook arrival;
    Imprint* holder = nullptr;  // the one with the most cells here
  };
  std::vector<Tally> tallies(is_object_.size());
  for (int i = 0, size = grid_.window.size(); i < size; ++i) {
    Tally& tally = tallies[label_of_[i]];
    ++tally.cells;
    if (!is_new(i) || !is_object_[label_of_[i]] || !is_amid_new(i)) continue;
    tally.revealed += novelty_[i] == Novelty::revealed;
    if (novelty_[i] == Novelty::arrived) ++tally.arrived, tally.arrival.add(now_, i);
  }
  bool released = false;
  std::vector<int> shared(is_object_.size());
  for (Imprint& imprint : imprints_) {
    if (imprint.presence != Presence::shown) continue;
    int cells = 0, in_sight = 0, best = 0;
    imprint.for_cells([&](int cell, Change change) {
      ++cells;
      if (!looks_unchanged(change)) return;
      ++in_sight;
      if (++shared[label_of_[cell]] > shared[best]) best = label_of_[cell];
    });
    const int common = is_object_[best] ? shared[best] : 0;
    imprint.for_cells([&](int cell, Change) { shared[label_of_[cell]] = 0; });
    Tally& tally = tallies[best];
    if (2 * common > in_sight && common > tally.held) tally.held = common, tally.holder = &imprint;
    if (imprint.hidden > 0.05f) continue;
    const float overlap = static_cast<float>(common) / (tally.cells + in_sight - common);
    imprint.disputed = overlap > 0.7f ? 0 : imprint.disputed + 1;
    if (imprint.standing < kSureStanding) imprint.standing += is_object_[best] ? 1 : -1;
    if (imprint.standing <= 0 || imprint.disputed >= dispute_limit())
      imprint.presence = Presence::changed, released = true;
  }
  for (size_t label = 0; label < tallies.size(); ++label) {
    const Tally& tally = tallies[label];
    const float enough = 1 + 0.01f * tally.held;
    if (!tally.holder || tally.holder->presence != Presence::shown) continue;
    if (std::max(tally.revealed, tally.arrived) < enough) continue;
    if (tally.holder->hidden > 0.05f) continue;  // its covered part would be forgotten
    if (tally.revealed < std::max<float>(enough, tally.arrived)) {
      MeanLook own;
      tally.holder->for_cells([&](int cell, Change change) {
        if (looks_unchanged(change)) own.add(now_, cell);
      });
      if (tally.holder->settled && !own.is_like(tally.arrival)) continue;
    }
    tally.holder->presence = Presence::changed, heirs_[label] = tally.holder->id, released = true;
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
