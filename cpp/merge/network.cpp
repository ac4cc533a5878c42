#include "merge/network.hpp"

#include "grid/math.hpp"

namespace rgbdseg::merge {
namespace {

constexpr float kLargestFeature = 1000;

// Linear near 0 and logarithmic beyond 1, so that no outlier overwhelms the rest. NaN gives 0.
float squashed(float x) {
  const float size = rough_log2(1 + lesser(greater(std::abs(x), 0), kLargestFeature));
  return x < 0 ? -size : size;
}

template <int kOutputs>
void apply_block(const Layer& layer, int first, float floor, const Batch& in, Batch& out) {
  const int inputs = layer.inputs;
  const float* weights = &layer.weights[static_cast<size_t>(first) * inputs];
  float sums[kOutputs][kBatch];
  RGBDSEG_UNROLL
  for (int o = 0; o < kOutputs; ++o) {
    RGBDSEG_SIMD
    for (int l = 0; l < kBatch; ++l) sums[o][l] = layer.biases[first + o];
  }
  for (int i = 0; i < inputs; ++i) {
    RGBDSEG_UNROLL
    for (int o = 0; o < kOutputs; ++o) {
      const float weight = weights[o * inputs + i];
      RGBDSEG_SIMD
      for (int l = 0; l < kBatch; ++l) sums[o][l] += weight * in.values[i][l];
    }
  }
  RGBDSEG_UNROLL
  for (int o = 0; o < kOutputs; ++o) {
    RGBDSEG_SIMD
    for (int l = 0; l < kBatch; ++l) out.values[first + o][l] = greater(sums[o][l], floor);
  }
}

void apply(const Layer& layer, float floor, const Batch& in, Batch& out) {
  int done = 0;
  for (; done + 4 <= layer.outputs; done += 4) apply_block<4>(layer, done, floor, in, out);
  for (; done < layer.outputs; ++done) apply_block<1>(layer, done, floor, in, out);
}

void log_features(const Batch& batch, int features, const Subject* subjects, int count, Examples& log) {
  log.subjects.insert(log.subjects.end(), subjects, subjects + count);
  log.features.resize(log.subjects.size() * features);
  float* next = &log.features[log.features.size() - static_cast<size_t>(count) * features];
  for (int lane = 0; lane < count; ++lane) {
    for (int f = 0; f < features; ++f) *next++ = squashed(batch.values[f][lane]);
  }
}

}  // namespace

void Classifier::evaluate(Batch& batch, const Subject* subjects, int count) const {
  if (log) log_features(batch, network.features, subjects, count, *log);
  Batch hidden[2];
  if (count < kBatch) {
    for (const int column : network.columns)
      std::fill(batch.values[column] + count, batch.values[column] + kBatch, 0.f);
  }
  vectorized([&] {
    Lanes* input = hidden[0].values;
    for (const int column : network.columns) {
      const float* feature = batch.values[column];
      RGBDSEG_SIMD
      for (int l = 0; l < kBatch; ++l) (*input)[l] = squashed(feature[l]);
      ++input;
    }
  });
  std::fill_n(batch.values[0], kBatch, 0.f);
  std::fill_n(batch.values[1], kBatch, 0.f);
  vectorized([&] {
    for (size_t i = 0; i < network.layers.size(); ++i) {
      const bool last = i + 1 == network.layers.size();
      apply(network.layers[i], last ? -kLargestFeature : 0, hidden[i % 2], last ? batch : hidden[1 - i % 2]);
    }
  });
  if (log) log->logits.insert(log->logits.end(), batch.values[0], batch.values[0] + count);
}

}  // namespace rgbdseg::merge
