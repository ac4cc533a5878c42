#include "bindings/bindings.hpp"
#include "measure/survey.hpp"

namespace rgbdseg {
namespace {

using namespace measure;

template <class T>
std::array<T, 3> listed(Vector3<T> v) {
  return {v.x, v.y, v.z};
}

}  // namespace

void bind_measure(py::module_& module) {
  py::class_<Survey>(module, "Survey")
      .def_readonly("pixels", &Survey::pixels)
      .def_readonly("with_depth", &Survey::with_depth)
      .def_readonly("area", &Survey::area)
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
    std::vector<int32_t> object_of(is_object.size());
    for (int id = 0, count = 0; id < is_object.size(); ++id)
      object_of[id] = is_object.data()[id] ? count++ : -1;
    return run_released(
        threads, [&](ThreadPool& pool) { return survey(frame, ids, object_of, {support, solid}, pool); });
  });
}

}  // namespace rgbdseg
