#include "merge/network.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <random>

using namespace rgbdseg;
using namespace rgbdseg::merge;

namespace {

std::vector<float> plain_logits(const std::vector<Layer>& layers, std::vector<float> values) {
  for (const Layer& layer : layers) {
    std::vector<float> sums = layer.biases;
    for (int o = 0; o < layer.outputs; ++o) {
      for (int i = 0; i < layer.inputs; ++i) sums[o] += layer.weights[o * layer.inputs + i] * values[i];
      if (&layer != &layers.back()) sums[o] = std::max(sums[o], 0.f);
    }
    values = sums;
  }
  return values;
}

}  // namespace

TEST_CASE("whatever a network skips, it gives exactly the plain sums, in a batch of any size") {
  constexpr int kInputs = 70, kShared = 3;
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  std::vector<Layer> layers{{kInputs, 45, {}, {}}, {45, 30, {}, {}}, {30, 13, {}, {}}, {13, 2, {}, {}}};
  Network network{kInputs, kInputs, std::vector<int>(kInputs), kShared, {}};
  std::iota(network.columns.begin(), network.columns.end(), 0);
  for (Layer& layer : layers) {
    for (int o = 0; o < layer.outputs; ++o) {
      layer.biases.push_back(draw());
      for (int i = 0; i < layer.inputs; ++i) {
        const bool of_another_voter = layer.outputs == 30 && i / 15 != o / 10;
        layer.weights.push_back(of_another_voter || (layer.outputs == 45 && o / 8 == 1) ? 0 : draw() / 2);
      }
    }
    network.layers.emplace_back(layer);
  }

  for (int count = 1; count <= kBatch; ++count) {
    Batch batch;
    for (int f = 0; f < kInputs; ++f) {
      const float shared = draw();
      for (int l = 0; l < count; ++l) {
        const bool is_zero = f % 5 == 4 || (f % 5 == 3 && l < count - 1);
        batch.values[f][l] = f < kShared ? shared : is_zero ? 0 : 9 * draw();
      }
    }
    const Subject subjects[kBatch] = {};
    Examples log{};
    Classifier{network, &log}.evaluate(batch, subjects, count);
    for (int l = 0; l < count; ++l) {
      const float* squashed = &log.features[l * kInputs];
      CHECK(plain_logits(layers, {squashed, squashed + kInputs}) ==
            std::vector<float>{batch.values[0][l], batch.values[1][l]});
    }
  }
}

TEST_CASE("features are squashed, and NaN counts as 0") {
  const std::vector<float> values{0, 1, -3, NAN, 1000, INFINITY};
  const Network network{1, 1, {0}, 0, {}};
  Batch batch;
  std::copy(values.begin(), values.end(), batch.values[0]);
  const Subject subjects[kBatch] = {};
  Examples log{};
  Classifier{network, &log}.evaluate(batch, subjects, static_cast<int>(values.size()));
  CHECK(log.features == std::vector<float>{0, 1, -2, 0, 9 + 489.f / 512, 9 + 489.f / 512});
}
