#include "bindings/bindings.hpp"
#include "measure/survey.hpp"
#include "picks/picks.hpp"
#include "plants/rosettes.hpp"

namespace rgbdseg {
namespace {

using namespace measure;

template <class T>
std::array<T, 3> listed(Vector3<T> v) {
  return {v.x, v.y, v.z};
}

// For each label, its place among the objects, or -1.
std::vector<int32_t> number_objects(const Array<uint8_t>& is_object) {
  std::vector<int32_t> object_of(is_object.size());
  for (int id = 0, count = 0; id < is_object.size(); ++id)
    object_of[id] = is_object.data()[id] ? count++ : -1;
  return object_of;
}

// The picks, none if `per_object` is 0, and each object's burden.
auto find_picks(const Array<uint8_t>& color, const Array<float>& depth, const Array<int32_t>& labels,
                const Array<uint8_t>& is_object, const Array<float>& rays, int spacing,
                std::array<float, 3> up, float radius, int per_object, int threads) {
  const Frame frame = view_frame(color, depth, {1, 1, 0, 0});  // the rays stand for the camera
  const picks::Scene scene{frame.color,
                           frame.depth,
                           view_ids(labels, is_object.size()),
                           {view<picks::Ray>(rays, "rays"), spacing},
                           {up[0], up[1], up[2]}};
  const int width = scene.depth.width, height = scene.depth.height;
  require(scene.labels.width == width && scene.labels.height == height,
          "labels must have the size of the depth");
  require(spacing > 0 && scene.lens.rays.width > (width - 1) / spacing + 1 &&
              scene.lens.rays.height > (height - 1) / spacing + 1,
          "the rays must reach past the image");
  require(radius > 0 && per_object >= 0 && per_object <= 1000, "the radius or the count is out of range");
  const auto object_of = number_objects(is_object);
  const int objects = *std::max_element(object_of.begin(), object_of.end()) + 1;
  constexpr int kObjectsPerThread = 8;  // with fewer, starting one costs more than it saves
  return run_released(std::min(threads, 1 + objects / kObjectsPerThread), [&](ThreadPool& pool) {
    const picks::Samples samples(scene, object_of, objects);
    // Object, column, row; normal, room, flatness, quality.
    std::vector<std::pair<std::array<int, 3>, std::array<float, 6>>> found;
    for (const auto& [object, seat, flatness, quality] :
         picks::find_picks(scene, samples, radius, per_object, pool))
      found.push_back({{object, seat.pixel.x, seat.pixel.y},
                       {seat.normal.x, seat.normal.y, seat.normal.z, seat.room, flatness, quality}});
    std::vector<std::tuple<std::vector<int>, float, float, bool>> burdens;
    for (const auto& burden : picks::find_burdens(scene, samples))
      burdens.emplace_back(burden.carried, burden.covered, burden.hidden, burden.is_cut);
    return std::pair(found, burdens);
  });
}

}  // namespace

void bind_measure(py::module_& module) {
  module.def("find_picks", &find_picks);

  // (n, 7) for the leaves: area, x, y, the long axis's x and y, length and width.
  module.def("leaf_ellipses", [](const Array<int32_t>& labels, const Array<uint8_t>& is_leaf) {
    const auto ids = view_ids(labels, is_leaf.size());
    const auto ellipses = plants::fit_ellipses(ids, number_objects(is_leaf));
    return Array<float>({ellipses.size(), sizeof(plants::Ellipse) / sizeof(float)},
                        reinterpret_cast<const float*>(ellipses.data()));
  });
  module.def("group_rosettes", [](const Array<int32_t>& labels, const Array<uint8_t>& is_leaf) {
    const auto ids = view_ids(labels, is_leaf.size());
    const auto leaf_of = number_objects(is_leaf);
    return to_array(run_released(
        1, [&](ThreadPool&) { return plants::group_rosettes(plants::fit_ellipses(ids, leaf_of)); }));
  });

  py::class_<Survey>(module, "Survey")
      .def_readonly("pixels", &Survey::pixels)
      .def_readonly("with_depth", &Survey::with_depth)
      .def_readonly("area", &Survey::area)
      .def_readonly("footprint", &Survey::footprint)
      .def_readonly("volume", &Survey::volume)
      .def_readonly("length", &Survey::length)
      .def_readonly("width", &Survey::width)
      .def_readonly("top", &Survey::top)
      .def_readonly("occluded", &Survey::occluded)
      .def_property_readonly("bounds",
                             [](const Survey& s) {
                               return std::array{s.bounds.left, s.bounds.top, s.bounds.right,
                                                 s.bounds.bottom};
                             })
      .def_property_readonly("color", [](const Survey& s) { return listed(s.color); })
      .def_property_readonly("centroid", [](const Survey& s) { return listed(s.centroid); })
      .def_property_readonly("normal", [](const Survey& s) { return listed(s.normal); })
      .def_property_readonly("box_axes",
                             [](const Survey& s) {
                               return std::array{listed(s.box.axes[0]), listed(s.box.axes[1]),
                                                 listed(s.box.axes[2])};
                             })
      .def_property_readonly("box_ends", [](const Survey& s) { return std::array{s.box.low, s.box.high}; });

  module.def("survey", [](const Array<uint8_t>& color, const Array<float>& depth, Intrinsics camera,
                          const Array<int32_t>& labels, const Array<uint8_t>& is_object,
                          std::optional<std::array<float, 4>> support, bool solid, int threads) {
    const Frame frame = view_frame(color, depth, camera);
    const auto ids = view_ids(labels, is_object.size());
    require(ids.width == frame.color.width && ids.height == frame.color.height,
            "labels must have the size of the frame");
    const auto object_of = number_objects(is_object);
    return run_released(
        threads, [&](ThreadPool& pool) { return survey(frame, ids, object_of, {support, solid}, pool); });
  });
}

}  // namespace rgbdseg
