// The merge method: macropixels, merged in rounds by small learned networks.
#pragma once

#include <deque>
#include <optional>

#include "merge/model.hpp"
#include "merge/support.hpp"

namespace rgbdseg::merge {

struct Settings {
  float granularity = 1;  // 0 gives faces, 1 whole objects, and up to 2 merges more readily
  int working_pixels = 320 * 240;
  KnownSupport known = {};
  std::optional<leaves::Answers> answers = {};  // of the leaf network for this frame, if the model is guided
};

struct Result {
  // For each label, from 0.
  std::vector<float> objectness, confidence;
  // ax + by + cz + d is the height above the support, in the frame's unit.
  std::optional<std::array<float, 4>> support;
};

// What the networks classified on the way, to which training adds the targets.
struct Trace {
  int stride = 0, width = 0, height = 0;
  std::vector<int32_t> macropixel_of;  // for each grid pixel; -1 outside the mask
  std::deque<Examples> rounds;
};

// Labels are 1..n, and 0 outside the mask, where the frame must be black and without depth.
// A `trace` needs a pool of one thread.
Result segment(const Frame& frame, Image<const uint8_t> mask, const Model& model, const Settings& settings,
               Image<int32_t> labels, ThreadPool& pool, Trace* trace = nullptr);

}  // namespace rgbdseg::merge
