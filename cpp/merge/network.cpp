// Every sum runs over its inputs in order, and only terms that are zero are left out. So a logit depends
// neither on the instruction set nor on the other examples in its batch.
#include "merge/network.hpp"

#include "grid/math.hpp"

namespace rgbdseg::merge {
namespace {

constexpr float kLargestFeature = 1000;
constexpr int kGroup = PackedLayer::kGroup;

// Linear near 0 and logarithmic beyond 1, so that no outlier overwhelms the rest. NaN gives 0.
float squashed(float x) {
  // The bits are ordered as the sizes are, and take fewer instructions to compare.
  const int32_t bits = bit_cast<int32_t>(std::abs(x)), largest = bit_cast<int32_t>(kLargestFeature);
  const int32_t is_number = -(bits <= bit_cast<int32_t>(INFINITY));
  const float size = rough_log2(1 + bit_cast<float>((bits < largest ? bits : largest) & is_number));
  return bit_cast<float>(bit_cast<uint32_t>(size) | (bit_cast<uint32_t>(x) & 0x80000000));
}

// The inputs of a layer, of which many are zero for a whole batch: heights before the support is known, all
// geometry where there is no depth, and half of what leaves a ReLU.
template <int kLanes>
struct Inputs {
  // The first `shared_count` are the same in all lanes. Finding the zeros pays only if many outputs read
  // them.
  Inputs(const Batch& batch, int shared_count, const PackedLayer& layer)
      : values(batch.values), shared(shared_count) {
    const int count = layer.inputs;
    if (layer.outputs < 3 * kGroup) {
      RGBDSEG_SIMD
      for (int i = 0; i <= count - shared; ++i) active[i] = (shared + i) * kGroup, before[shared + i] = i;
      return;
    }
    int found = 0;
    for (int first = shared; first < count; first += 32) {
      const int end = std::min(count, first + 32);
      uint32_t flags[kLanes] = {}, any = 0;
      for (int i = end; i-- > first;) {
        RGBDSEG_SIMD
        for (int l = 0; l < kLanes; ++l) flags[l] = 2 * flags[l] + (values[i][l] != 0);
      }
      for (const uint32_t lane : flags) any |= lane;
      for (int i = first; i < end; ++i, any >>= 1) active[before[i] = found] = i * kGroup, found += any & 1;
    }
    before[count] = found;
  }

  const Lanes* values;
  int shared;
  uint32_t active[kWidestLayer + 1];  // where the weights of those that are not zero start in a group
  int before[kWidestLayer + 1];       // how many of them precede each input
};

template <int kOutputs, int kLanes>
void apply_block(const PackedLayer& layer, const float* biases, int first, float floor,
                 const Inputs<kLanes>& in, Batch& out) {
  const PackedLayer::Group& group = layer.groups[first / kGroup];
  const float* weights = &group.weights[first % kGroup];
  float sums[kOutputs][kLanes];
  RGBDSEG_UNROLL
  for (int o = 0; o < kOutputs; ++o) {
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) sums[o][l] = biases[first + o];
  }
  const int begin = in.before[std::max(group.begin, in.shared)],
            end = in.before[std::max(group.end, in.shared)];
  for (int k = begin; k < end; ++k) {
    const size_t at = in.active[k];
    const float *row = weights + at, *input = &in.values[0][0] + at * (kBatch / kGroup);
    RGBDSEG_UNROLL
    for (int o = 0; o < kOutputs; ++o) {
      const float weight = row[o];
      RGBDSEG_SIMD
      for (int l = 0; l < kLanes; ++l) sums[o][l] += weight * input[l];
    }
  }
  RGBDSEG_UNROLL
  for (int o = 0; o < kOutputs; ++o) {
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) out.values[first + o][l] = greater(sums[o][l], floor);
  }
}

template <int kLanes>
void apply(const PackedLayer& layer, float floor, const Inputs<kLanes>& in, Batch& out) {
  alignas(64) float biases[kWidestLayer];
  float* next = biases;
  for (const PackedLayer::Group& group : layer.groups) {
    const float* weights = group.weights.data();
    RGBDSEG_SIMD
    for (int o = 0; o < kGroup; ++o) next[o] = group.biases[o];
    for (int i = 0; i < in.shared; ++i, weights += kGroup) {
      const float input = in.values[i][0];
      RGBDSEG_SIMD
      for (int o = 0; o < kGroup; ++o) next[o] += weights[o] * input;
    }
    next += kGroup;
  }
  // As many sums at once as there are registers for.
  const bool wide = kLanes < kBatch || instruction_set() == InstructionSet::avx512;
  int done = 0;
  for (; wide && done + 8 <= layer.outputs; done += 8) apply_block<8>(layer, biases, done, floor, in, out);
  for (; done + 4 <= layer.outputs; done += 4) apply_block<4>(layer, biases, done, floor, in, out);
  for (; done < layer.outputs; ++done) apply_block<1>(layer, biases, done, floor, in, out);
}

template <int kLanes>
void run_network(const Network& network, Batch& batch, int count) {
  Batch hidden[2];
  if (count < kLanes) {
    for (const int column : network.columns)
      std::fill(batch.values[column] + count, batch.values[column] + kLanes, 0.f);
  }
  Lanes* input = hidden[0].values;
  for (const int column : network.columns) {
    const float* feature = batch.values[column];
    RGBDSEG_SIMD
    for (int l = 0; l < kLanes; ++l) (*input)[l] = squashed(feature[l]);
    ++input;
  }
  std::fill_n(batch.values[0], kBatch, 0.f);
  std::fill_n(batch.values[1], kBatch, 0.f);
  for (size_t i = 0; i < network.layers.size(); ++i) {
    const PackedLayer& layer = network.layers[i];
    const bool last = i + 1 == network.layers.size();
    const Inputs<kLanes> inputs(hidden[i % 2], i == 0 ? network.shared_inputs : 0, layer);
    apply(layer, last ? -kLargestFeature : 0, inputs, last ? batch : hidden[1 - i % 2]);
  }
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

PackedLayer::PackedLayer(const Layer& layer)
    : inputs(layer.inputs), outputs(layer.outputs), groups(ceil_div(outputs, kGroup)) {
  for (Group& group : groups)
    group.weights.resize(static_cast<size_t>(inputs) * kGroup), group.begin = inputs;
  for (int o = 0; o < outputs; ++o) {
    Group& group = groups[o / kGroup];
    group.biases[o % kGroup] = layer.biases[o];
    for (int i = 0; i < inputs; ++i) {
      const float weight = group.weights[i * kGroup + o % kGroup] = layer.weights[o * inputs + i];
      if (weight != 0) group.begin = std::min(group.begin, i), group.end = std::max(group.end, i + 1);
    }
  }
}

void Classifier::evaluate(Batch& batch, const Subject* subjects, int count) const {
  if (log) log_features(batch, network.features, subjects, count, *log);
  if (count <= kBatch / 2) {
    vectorized([&] { run_network<kBatch / 2>(network, batch, count); });
  } else {
    vectorized([&] { run_network<kBatch>(network, batch, count); });
  }
  if (log) log->logits.insert(log->logits.end(), batch.values[0], batch.values[0] + count);
}

}  // namespace rgbdseg::merge
