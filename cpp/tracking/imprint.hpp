// An object as a still camera saw it: its pixels, and the look of the cells around them.
#pragma once

#include "tracking/cells.hpp"
#include "tracking/runs.hpp"

namespace rgbdseg::tracking {

enum class Presence {
  shown,     // in its place, and at least partly in sight
  covered,   // behind something, or masked
  obscured,  // out of sight, though no depth says that it is still there
  changed,   // moved, or gone
};

// One frame's object may be a false one, so a newcomer is held only while the method mostly finds it.
constexpr int kSureStanding = 4;

class Imprint {
 public:
  // `runs` are the object's, and not empty.
  Imprint(int32_t id, std::vector<Run> runs, const Grid& grid, const Cells& cells);

  // Compares with a new frame, and sets `presence`.
  void check(const Cells& now, const Noise& noise);

  void paint(Image<int32_t> image) const;

  // Calls visit(cell of the frame's grid, change at the last check) for each of the object's cells.
  template <class F>
  void for_cells(const F& visit) const {
    for (const Place& place : places_) visit(place.in_grid, changes_[place.in_window]);
  }

  int32_t id;

  // As of the last check.
  Presence presence = Presence::shown;
  bool is_covered = false;   // in part, or masked
  bool is_hidden = false;    // that, or obscured in part
  bool is_doubtful = false;  // mostly obscured, so that the rest may only look like it

  // Its motion.
  bool settled = false;      // taken to be at rest, so that what hides a part of it is another thing
  bool has_rested = false;   // found in its place at least once
  bool is_creeping = false;  // it had just moved when it was taken, and has not been exactly in place since

  // What the method has said of it, in frames.
  int standing = 1;       // found, less not found, up to kSureStanding
  int disputed = 0;       // in a row with something else in its place
  int joined = 0;         // in a row as a part of an older object
  int uncovered_for = 0;  // left in which that counts, if it came out from behind something

 private:
  struct Place {
    int in_grid, in_window;
  };
  void bound_holes();
  float follow_slip(const Cells& now);

  std::vector<Run> runs_;
  int side_;                   // of a cell, in pixels
  std::array<int, 2> slip_{};  // in pixels; a thing that moves farther is let go
  std::array<float, 2> measured_{};
  Cells look_;
  std::vector<Place> places_;
  std::vector<uint8_t> own_;
  std::vector<Change> changes_;
};

inline bool looks_unchanged(Change change) { return change <= Change::drifted; }

}  // namespace rgbdseg::tracking
