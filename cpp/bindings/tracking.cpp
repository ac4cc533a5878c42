#include "bindings/bindings.hpp"
#include "measure/box.hpp"
#include "tracking/still_scene.hpp"

namespace rgbdseg {

using namespace tracking;

// A scene's methods keep the GIL, which guards its state. They take about a millisecond.
void bind_tracking(py::module_& module) {
  py::class_<StillScene>(module, "StillScene")
      .def(py::init([](int width, int height) {
        require(width > 0 && height > 0 && py::ssize_t{width} * height <= kMostPixels, "no such image size");
        return StillScene(width, height);
      }))
      .def("review",
           [](StillScene& scene, const Array<uint8_t>& color, const Array<float>& depth,
              const Array<int32_t>& labels, const Array<uint8_t>& is_object, bool known_to_move) {
             const Frame frame = view_frame(color, depth, {1, 1, 0, 0});
             const auto ids = view_ids(labels, is_object.size());
             const Grid& grid = scene.grid();
             require(ids.width == grid.width && ids.height == grid.height &&
                         frame.color.width == grid.width && frame.color.height == grid.height,
                     "the frame and its labels must have the size of the scene");
             std::vector<uint8_t> objects(is_object.data(), is_object.data() + is_object.size());
             objects[0] = 0;
             return scene.review(frame.color, frame.depth, ids, std::move(objects), known_to_move);
           })
      .def("believed",
           [](const StillScene& scene, int step) {
             require(step > 0 && step <= kMostPixels && scene.label_count() > 0,
                     "review a frame, and step forwards");
             Output<int32_t> result(ceil_div(scene.grid().width, step), ceil_div(scene.grid().height, step));
             scene.believed(step, result.image);
             return result.array;
           })
      .def("claims",
           [](const StillScene& scene) {
             Array<bool> believed(scene.label_count());
             for (int label = 0; label < scene.label_count(); ++label)
               believed.mutable_data()[label] = scene.claims()[label] != Claim::nothing;
             return py::make_tuple(believed, to_array(scene.heirs()));
           })
      .def("held",
           [](const StillScene& scene) {
             std::vector<int32_t> ids, presences;
             for (const Imprint& imprint : scene.imprints())
               ids.push_back(imprint.id), presences.push_back(static_cast<int32_t>(imprint.presence));
             return py::make_tuple(to_array(ids), to_array(presences));
           })
      .def("paint",
           [](StillScene& scene, const Array<int32_t>& table) {
             const std::vector<int32_t> ids(table.data(), table.data() + table.size());
             require(scene.awaits_paint() && table.size() == scene.label_count() + 1 &&
                         *std::min_element(ids.begin(), ids.end()) >= 0,
                     "give an id for each label of the frame under review, and one more");
             Output<int32_t> result(scene.grid().width, scene.grid().height);
             const auto present = scene.paint(ids, result.image);
             return py::make_tuple(result.array, to_array(present));
           })
      .def("forget", [](StillScene& scene, const Array<int32_t>& ids) {
        scene.forget({ids.data(), ids.data() + ids.size()});
      });

  // The rows of the result are the box's three axes, and its low and high ends along them.
  module.def("fit_box", [](const Array<float>& points, std::array<float, 3> up, float spacing) {
    const auto finite = [](float value) { return std::abs(value) < 1e9f; };
    require(points.ndim() == 2 && points.shape(0) > 0 && points.shape(1) == 3 && spacing > 0 &&
                std::all_of(points.data(), points.data() + points.size(), finite) &&
                std::all_of(up.begin(), up.end(), finite),
            "a box needs finite points of shape (n, 3), and their spacing");
    const auto* first = reinterpret_cast<const Float3*>(points.data());
    const auto box = measure::fit_box({first, first + points.shape(0)}, {up[0], up[1], up[2]}, spacing);
    Output<float> rows(3, 5);
    for (int i = 0; i < 3; ++i) {
      rows.image(0, i) = box.axes[i].x, rows.image(1, i) = box.axes[i].y, rows.image(2, i) = box.axes[i].z;
      rows.image(i, 3) = box.low[i], rows.image(i, 4) = box.high[i];
    }
    return rows.array;
  });
}

}  // namespace rgbdseg
