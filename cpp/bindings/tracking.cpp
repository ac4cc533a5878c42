#include "bindings/bindings.hpp"
#include "measure/box.hpp"
#include "tracking/matching.hpp"
#include "tracking/still_scene.hpp"

namespace rgbdseg {
namespace {

using namespace tracking;

constexpr py::ssize_t kSummary = sizeof(Summary) / sizeof(double);

template <class T>
bool fits(Image<T> image, const StillScene& scene) {
  return image.width == scene.grid().width && image.height == scene.grid().height;
}

std::vector<Summary> read_summaries(const Array<double>& table) {
  require(table.ndim() == 2 && table.shape(1) == kSummary, "summaries must have seven columns");
  const auto* first = reinterpret_cast<const Summary*>(table.data());
  return {first, first + table.shape(0)};
}

}  // namespace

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
             require(fits(ids, scene) && fits(frame.color, scene),
                     "the frame and its labels must have the size of the scene");
             std::vector<uint8_t> objects(is_object.data(), is_object.data() + is_object.size());
             objects[0] = 0;
             return scene.review(frame.color, frame.depth, ids, std::move(objects), known_to_move);
           })
      .def("sight",
           [](const StillScene& scene, const Array<uint8_t>& color, const Array<float>& depth, int step,
              size_t most) {
             const Frame frame = view_frame(color, depth, {1, 1, 0, 0});
             require(step > 0 && step <= kMostPixels && scene.awaits_paint() && fits(frame.color, scene),
                     "give the frame under review, and a positive step");
             Output<int32_t> grid(ceil_div(frame.color.width, step), ceil_div(frame.color.height, step));
             scene.believed(step, grid.image);
             const Sightings found =
                 sight(frame.color, frame.depth, grid.image, step, scene.is_object(), most);
             const auto count = static_cast<py::ssize_t>(found.labels.size());
             return py::make_tuple(
                 to_array(found.labels),
                 Array<double>({count, kSummary}, reinterpret_cast<const double*>(found.summaries.data())),
                 Array<double>({count, py::ssize_t{kSamples}, py::ssize_t{2}},
                               reinterpret_cast<const double*>(found.offsets.data())),
                 grid.array);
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

  // Returns each track's row in `seen`, or -1, and the tracks' new places.
  module.def("match_tracks", [](const Array<double>& summaries, const Array<double>& offsets,
                                const Array<int64_t>& unseen, const Array<int64_t>& sightings,
                                const Array<uint8_t>& placed, const Array<double>& least_likeness,
                                const Array<double>& seen, const Array<int32_t>& rows) {
    const std::vector<Summary> before = read_summaries(summaries);
    const py::ssize_t count = summaries.shape(0);
    require(offsets.size() == count * kSamples * 2 && unseen.size() == count && sightings.size() == count &&
                placed.size() == count && least_likeness.size() == count,
            "each column of the tracks must have a row for each");
    std::vector<Track> tracks;
    for (py::ssize_t i = 0; i < count; ++i) {
      tracks.push_back({before[i], reinterpret_cast<const Offsets*>(offsets.data()) + i, unseen.data()[i],
                        sightings.data()[i], placed.data()[i] != 0, least_likeness.data()[i]});
    }
    const auto matches = match(tracks, read_summaries(seen), view<int32_t>(rows, "rows"));
    Output<double> places(2, static_cast<int>(count));
    for (int i = 0; i < count; ++i)
      places.image(0, i) = tracks[i].summary.x, places.image(1, i) = tracks[i].summary.y;
    return py::make_tuple(to_array(matches), places.array);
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
