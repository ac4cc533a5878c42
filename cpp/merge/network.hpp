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

// With a ReLU between layers. Without layers it gives 0, which is where training starts.
struct Network {
  int features = 0;          // how many its stage computes
  int first_hint = 0;        // the column after those that need no hints
  std::vector<int> columns;  // the one that each input reads
  std::vector<Layer> layers;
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

  // Calls describe(i, row) -> Subject and then accept(i, first logit, second logit) for i in [begin, end).
  template <class Describe, class Accept>
  void classify(int begin, int end, const Describe& describe, const Accept& accept) const {
    Batch batch;
    Subject subjects[kBatch];
    for (int first = begin; first < end; first += kBatch) {
      const int count = std::min(kBatch, end - first);
      for (int lane = 0; lane < count; ++lane) {
        Row row(batch, lane);
        subjects[lane] = describe(first + lane, row);
      }
      evaluate(batch, subjects, count);
      for (int lane = 0; lane < count; ++lane)
        accept(first + lane, batch.values[0][lane], batch.values[1][lane]);
    }
  }

  template <class Describe, class Accept>
  void classify_all(int count, ThreadPool& pool, const Describe& describe, const Accept& accept) const {
    pool.for_ranges(count, 2 * kBatch, [&](int begin, int end) { classify(begin, end, describe, accept); });
  }
};

}  // namespace rgbdseg::merge
