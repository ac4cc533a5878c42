// Small dense networks, evaluated for 16 questions at a time.
#pragma once

#include <array>
#include <vector>

#include "grid/team.hpp"

namespace rgbdseg::merge {

constexpr int kBatch = 16, kWidestLayer = 192;

struct Layer {
  int inputs, outputs;
  std::vector<float> weights;  // (outputs, inputs)
  std::vector<float> biases;
};

// With a ReLU between layers. Without layers it answers 0, which is where training starts.
using Network = std::vector<Layer>;

struct Batch {
  alignas(64) float values[kWidestLayer][kBatch];
};

// Writes one question's features. They are scaled so that about 1 is a small but telling amount.
// Saved models read them by position, so new ones go at the end, where older models ignore them.
class Row {
 public:
  Row(Batch& batch, int lane) : batch_(batch), lane_(lane) {}

  template <class... Values>
  void operator()(Values... values) {
    ((batch_.values[count_++][lane_] = static_cast<float>(values)), ...);
  }
  template <size_t n>
  void all(const std::array<float, n>& values) {
    for (const float value : values) (*this)(value);
  }
  int count() const { return count_; }

 private:
  Batch& batch_;
  int lane_, count_ = 0;
};

// What a question is about: one or two regions, and perhaps a pixel of the frame.
struct Subject {
  int32_t a, b = -1, pixel = -1;
};

// The questions of one round, kept for training.
struct Questions {
  int stage;
  std::vector<int32_t> region_of;  // for each macropixel
  std::vector<Subject> subjects;
  std::vector<float> features, logits;
};

// A network, and where to note what it is asked. Noting needs a team of one.
struct Judge {
  const Network& network;
  Questions* log;

  // Replaces the features with the logits, in the first rows.
  void answer(Batch& batch, int features, const Subject* subjects, int count) const;

  // Calls describe(i, row) -> Subject and then accept(i, first logit, second logit) for i in [begin, end).
  template <class Describe, class Accept>
  void ask(int begin, int end, const Describe& describe, const Accept& accept) const {
    Batch batch;
    Subject subjects[kBatch];
    for (int first = begin; first < end; first += kBatch) {
      const int count = std::min(kBatch, end - first);
      int features = 0;
      for (int lane = 0; lane < count; ++lane) {
        Row row(batch, lane);
        subjects[lane] = describe(first + lane, row);
        features = row.count();
      }
      answer(batch, features, subjects, count);
      for (int lane = 0; lane < count; ++lane)
        accept(first + lane, batch.values[0][lane], batch.values[1][lane]);
    }
  }

  template <class Describe, class Accept>
  void ask_all(int count, Team& team, const Describe& describe, const Accept& accept) const {
    team.for_ranges(count, 2 * kBatch, [&](int begin, int end) { ask(begin, end, describe, accept); });
  }
};

}  // namespace rgbdseg::merge
