// Small dense networks, evaluated for a batch of examples at a time.
#pragma once

#include <vector>

#include "grid/thread_pool.hpp"
#include "merge/features.hpp"

namespace rgbdseg::merge {

struct Layer {
  int inputs, outputs;
  std::vector<float> weights;  // (outputs, inputs)
  std::vector<float> biases;
};

// A layer in the order in which it is read.
struct PackedLayer {
  static constexpr int kGroup = 8;
  // Neighbouring outputs. Where several networks vote as one, each group reads only its own network's inputs.
  struct Group {
    std::vector<float> weights;  // (inputs, kGroup)
    float biases[kGroup] = {};
    int begin = 0, end = 0;  // the weights of all other inputs are zero
  };

  explicit PackedLayer(const Layer& layer);

  int inputs, outputs;
  std::vector<Group> groups;
};

// With a ReLU between layers. Without layers it gives 0, which is where training starts.
struct Network {
  int features = 0;          // how many its stage computes
  int first_hint = 0;        // the column after those that need no hints
  std::vector<int> columns;  // the one that each input reads
  int shared_inputs = 0;     // the first so many describe the frame, and are the same for all examples
  std::vector<PackedLayer> layers;
};

// What an example is about: one or two regions, and perhaps a pixel of the frame.
struct Subject {
  int32_t a, b = -1, pixel = -1;
};

// What one round classified, kept for training. It has all the stage's features, read or not.
struct Examples {
  int stage;
  std::vector<int32_t> region_of;  // for each macropixel
  std::vector<Subject> subjects;
  std::vector<float> features, logits;
};

// A network, and where to log its examples. Logging needs a pool of one thread.
struct Classifier {
  const Network& network;
  Examples* log;

  // Replaces the features with the logits, in the first rows.
  void evaluate(Batch& batch, const Subject* subjects, int count) const;

  // For i in [begin, end), calls describe(first i, count, batch, subjects) for each batch, and then
  // accept(i, first logit, second logit).
  template <class Describe, class Accept>
  void classify(int begin, int end, const Describe& describe, const Accept& accept) const {
    Batch batch;
    Subject subjects[kBatch];
    for (int first = begin; first < end; first += kBatch) {
      const int count = std::min(kBatch, end - first);
      describe(first, count, batch, subjects);
      evaluate(batch, subjects, count);
      for (int lane = 0; lane < count; ++lane)
        accept(first + lane, batch.values[0][lane], batch.values[1][lane]);
    }
  }

  template <class Describe, class Accept>
  void classify_all(int count, ThreadPool& pool, const Describe& describe, const Accept& accept) const {
    const int grain = count > 16 * kBatch ? 4 * kBatch : kBatch;
    pool.for_each(ceil_div(count, grain), [&](int part) {
      classify(part * grain, std::min(count, (part + 1) * grain), describe, accept);
    });
  }
};

// Describes a batch by a call of describe(i, row) -> Subject for each example.
template <class Describe>
auto one_by_one(Describe describe) {
  return [describe](int first, int count, Batch& batch, Subject* subjects) {
    for (int lane = 0; lane < count; ++lane) {
      Row row(batch, lane);
      subjects[lane] = describe(first + lane, row);
    }
  };
}

}  // namespace rgbdseg::merge
