// The memory of a camera at rest. A method's segments flicker with the sensor's noise, and change when
// something passes in front, so they are believed only where the view has changed. Elsewhere each object
// keeps the pixels that it had, and the background stays background.
#pragma once

#include <map>

#include "tracking/imprint.hpp"

namespace rgbdseg::tracking {

// What the cell shows, set against all that is remembered.
enum class Novelty : uint8_t {
  held,        // an imprint's object
  background,  // as before
  faint,       // the background, brighter or darker, or a change too small to be sure of
  freed,       // an unchanged part of an object that has changed
  revealed,    // what something used to hide
  arrived,     // something new in front
};

// How much of one of the method's segments is believed.
enum class Claim : uint8_t { nothing, new_cells, whole };

// Each frame takes `review`, and then `paint`.
class StillScene {
 public:
  StillScene(int width, int height);

  // Sets the method's segments against the memory, and says whether the camera has stayed at rest. If not,
  // all is forgotten and all is believed. `is_object` has an entry for each label.
  bool review(Image<const Rgb> color, Image<const float> depth, Image<const int32_t> labels,
              std::vector<uint8_t> is_object, bool known_to_move);

  // The labels that are believed, on every `step`th pixel, with 0 elsewhere.
  void believed(int step, Image<int32_t> result) const;

  // Writes the frame's ids, and remembers its new objects. `ids` has an entry for each label, and a last
  // one for background that no segment stands for. Returns the ids that got pixels.
  std::vector<int32_t> paint(const std::vector<int32_t>& ids, Image<int32_t> result);

  void forget(const std::vector<int32_t>& ids);

  const Grid& grid() const { return grid_; }
  int label_count() const { return static_cast<int>(is_object_.size()); }
  const std::vector<uint8_t>& is_object() const { return is_object_; }
  bool awaits_paint() const { return awaits_paint_; }
  const std::vector<Imprint>& imprints() const { return imprints_; }
  const std::vector<Claim>& claims() const { return claims_; }
  // For each label, the id of the object that has grown into it, or 0.
  const std::vector<int32_t>& heirs() const { return heirs_; }

 private:
  // Between an imprint and the segment that has most of its visible cells.
  struct Agreement {
    int label, cells;   // no cells count if the segment is background
    bool within, same;  // the segment has most of the imprint; and little else
  };

  // What an object keeps when it is let go and found again at once.
  struct Past {
    bool has_rested;
    int uncovered_for;
  };

  bool camera_rests(const Noise& noise);
  void take_imprints(const Cells& look);
  void mark_novelty();
  std::vector<Agreement> find_agreements() const;
  bool release_disputed(const std::vector<Agreement>& agreements);
  bool release_outgrown(const std::vector<Agreement>& agreements);
  void weigh_claims();
  // The memory yields to a method that has found something else in this many frames in a row.
  int dispute_limit() const;
  bool is_new(int cell) const { return novelty_[cell] >= Novelty::freed; }
  bool is_amid_new(int cell) const;
  std::vector<int32_t> surroundings() const;
  void learn_background();

  Grid grid_;
  int views_ = 0, age_ = 0;  // how often all was forgotten, and the frames since; neither counts far
  bool has_view_ = false, resting_ = false, awaits_paint_ = false;

  // The present frame.
  Cells now_;
  std::vector<Run> runs_;
  std::vector<uint8_t> is_object_;
  std::vector<Claim> claims_;
  std::vector<int32_t> heirs_, label_of_;
  std::vector<Change> changes_;
  std::vector<Novelty> novelty_;

  // The memory. `view_` keeps the background where it has been seen, also behind objects.
  Cells view_;
  std::vector<uint8_t> is_background_, unexplained_for_, disputed_for_;
  std::vector<Imprint> imprints_;     // later ones lie in front
  std::map<int32_t, Past> released_;  // by id, those let go in this frame
  std::vector<Run> newcomers_;        // labelled with ids; they become imprints if the camera rests
};

}  // namespace rgbdseg::tracking
