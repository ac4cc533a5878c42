#include "game/game.hpp"

#include "bindings/bindings.hpp"
#include "game/spanning_tree.hpp"

namespace rgbdseg {
namespace {

using namespace game;

template <class T>
Array<T> to_square(const std::vector<T>& values, size_t n) {
  return to_array(values).reshape({n, n});
}

void require_inside(const std::vector<int32_t>& pixels, Image<const float> depth) {
  for (const int pixel : pixels)
    require(pixel >= 0 && pixel < depth.size(), "a pixel lies outside the image");
}

}  // namespace

void bind_game(py::module_& module) {
  py::class_<Dynamics>(module, "Dynamics").def(py::init<float, int, uint64_t>());
  py::class_<Settings>(module, "GameSettings")
      .def(py::init<float, float, int, float, int, int, float, float, Dynamics>());

  module.def("game_macropixels", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                    const Array<uint8_t>& mask, const Settings& settings, int threads) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    Output<int32_t> labels(inside.width, inside.height);
    run_released(threads,
                 [&](ThreadPool& pool) { find_macropixels(frame, inside, settings, labels.image, pool); });
    return labels.array;
  });

  module.def("game_segment", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                                const Array<uint8_t>& mask, const Settings& settings, int threads,
                                const py::function& errand) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    Output<int32_t> labels(inside.width, inside.height);
    const auto work = [&](ThreadPool& pool) { segment(frame, inside, settings, labels.image, pool); };
    return std::pair(labels.array, run_released_beside(errand, threads, work));
  });

  module.def("game_payoff", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                               const Array<uint8_t>& mask, const Settings& settings,
                               const Array<int32_t>& macropixels, int count) {
    const Frame frame = view_frame(color, depth, camera);
    const auto inside = view_mask(mask, frame);
    const auto labels = view_ids(macropixels, count + py::ssize_t{1});
    require(labels.width == inside.width && labels.height == inside.height,
            "macropixels must have the size of the frame");
    return to_square(
        run_released(
            1, [&](ThreadPool& pool) { return find_payoff(frame, inside, settings, labels, count, pool); }),
        count);
  });

  module.def("minimax_path", [](const Array<float>& depth, int from, int to) {
    const auto image = view<float>(depth, "depth");
    require_inside({from, to}, image);
    const Path path = run_released(1, [&](ThreadPool& pool) {
      return minimax_path(drop_keys(image, pool), image.width, from, to, pool);
    });
    return std::pair(to_array(path.pixels), path.largest_step);
  });

  module.def("minimax_steps", [](const Array<float>& depth, const std::vector<int32_t>& pixels) {
    const auto image = view<float>(depth, "depth");
    require_inside(pixels, image);
    const LargestSteps largest = run_released(1, [&](ThreadPool& pool) {
      return SpanningTree(drop_keys(image, pool), image.width, pool).largest_steps(pixels);
    });
    std::vector<int32_t> steps;
    for (size_t pair = 0; pair < largest.of_pair.size(); ++pair) steps.push_back(largest[pair]);
    return to_square(steps, pixels.size());
  });

  module.def("peel_clusters", [](const Array<float>& payoff, const Dynamics& dynamics) {
    require(payoff.ndim() == 2 && payoff.shape(0) == payoff.shape(1), "payoff must be a square matrix");
    const int n = static_cast<int>(payoff.shape(0));
    const Clusters clusters =
        run_released(1, [&](ThreadPool& pool) { return peel_clusters(payoff.data(), n, dynamics, pool); });
    return py::make_tuple(to_array(clusters.cluster), to_array(clusters.share), to_array(clusters.converged));
  });
}

}  // namespace rgbdseg
