#include "potts/potts.hpp"

#include <optional>
#include <tuple>

#include "bindings/bindings.hpp"

namespace rgbdseg {
namespace {

using namespace potts;

// source, weight, table, low, high
using BlockArguments = std::tuple<int, float, std::optional<Array<float>>, float, float>;

Features view_features(const std::vector<BlockArguments>& blocks, float max_slope, float smoothing) {
  Features features{{}, max_slope, smoothing};
  for (const auto& [source, weight, table, low, high] : blocks) {
    require(source >= 0 && source <= static_cast<int>(Source::slope_norm) && low < high, "bad feature block");
    features.blocks.push_back({static_cast<Source>(source), weight,
                               table ? view<float>(*table, "table") : Image<const float>{}, low, high});
  }
  return features;
}

}  // namespace

void bind_potts(py::module_& module) {
  py::class_<Sampling>(module, "Sampling")
      .def(py::init(
          [](int states, float temperature, int sweeps, bool aligned_start, bool majority, uint64_t seed) {
            require(states >= 1 && temperature > 0 && sweeps >= 1,
                    "states, temperature and sweeps must be positive");
            return Sampling{states, temperature, sweeps, aligned_start, majority, seed};
          }));

  module.def("potts_distances", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                   const Array<uint8_t>& mask, const std::vector<BlockArguments>& blocks,
                                   float max_slope, float smoothing) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    const Features features = view_features(blocks, max_slope, smoothing);
    Array<float> distances({inside.height, kDirections, inside.width});
    const BondMap<float> map{distances.mutable_data(), inside.width, inside.height};
    const float mean =
        run_released(1, [&](ThreadPool& pool) { return bond_distances(frame, inside, features, map, pool); });
    return std::pair(distances, mean);
  });

  module.def("potts_sample", [](const Array<float>& couplings, const Sampling& sampling, int threads) {
    require(couplings.ndim() == 3 && couplings.shape(1) == kDirections && couplings.size() > 0 &&
                couplings.size() <= kMostPixels * kDirections,
            "couplings must have the shape (H, 4, W)");
    // With a reach of 1, these distances give any coupling up to 1.
    const Buffer<float> distances(couplings.size());
    for (size_t i = 0; i < distances.size(); ++i) distances[i] = 1 - couplings.data()[i];
    require(*std::min_element(distances.begin(), distances.end()) >= 0, "couplings must not exceed 1");
    const BondMap<const float> map{distances.data(), static_cast<int>(couplings.shape(2)),
                                   static_cast<int>(couplings.shape(0))};
    Output<int32_t> segments(map.width, map.height), spins(map.width, map.height);
    run_released(threads,
                 [&](ThreadPool& pool) { sample({map, 1}, sampling, segments.image, spins.image, pool); });
    return std::pair(segments.array, spins.array);
  });

  module.def("potts_segment", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                 const Array<uint8_t>& mask, const std::vector<BlockArguments>& blocks,
                                 float max_slope, float smoothing, float scale, const Sampling& sampling,
                                 int min_size, int threads, const py::function& errand) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    const potts::Settings settings{view_features(blocks, max_slope, smoothing), scale, sampling, min_size};
    Output<int32_t> labels(inside.width, inside.height);
    const auto work = [&](ThreadPool& pool) { segment(frame, inside, settings, labels.image, pool); };
    return std::pair(labels.array, run_released_beside(errand, threads, work));
  });
}

}  // namespace rgbdseg
