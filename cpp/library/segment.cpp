// The public function: what geometry/frame.py and pipeline.py do for Python, on plain buffers.
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

#include "grid/depth.hpp"
#include "library/shipped_model.hpp"
#include "merge/merge.hpp"
#include "rgbdseg/rgbdseg.hpp"

namespace rgbdseg {
namespace {

constexpr int64_t kMostPixels = 50'000'000;
constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
constexpr uint16_t kSaturated = std::numeric_limits<uint16_t>::max();
constexpr float kNearestMedian = 0.005f, kFarthestMedian = 200;  // in metres

void check(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument("rgbdseg: " + message);
}

void check_arguments(const Images& images, const Camera& camera, const Options& options) {
  check(images.width > 0 && images.height > 0 && int64_t{images.width} * images.height <= kMostPixels,
        "width and height must be positive, with no more than 50 megapixels");
  check(images.color.data, "the colour image is missing");
  check(!images.metres.data || !images.units.data, "give the depth as metres or as units, not both");
  check(images.metres_per_unit > 0, "metres_per_unit must be positive");
  const bool has_depth = images.metres.data || images.units.data;
  const float least_focal = (has_depth ? std::min(images.width, images.height) : 1) / 6.f;
  check(camera.fx >= least_focal && camera.fy >= least_focal &&
            std::abs(camera.cx) + std::abs(camera.cy) + camera.fx + camera.fy < 4e7f,
        "the camera's fx, fy, cx and cy must be given, in pixels");
  check(options.granularity >= 0 && options.granularity <= 2, "granularity must be from 0 to 2");
  check(options.working_pixels >= 1000 && options.working_pixels <= 4'000'000,
        "working_pixels must be from 1000 to 4000000");
  check(options.threads >= 1 && options.threads <= 1024, "threads must be from 1 to 1024");
}

// Scaled so that the first three have unit length.
template <size_t size>
auto normalised(std::optional<std::array<float, size>> values, const std::string& name) {
  if (!values) return values;
  const float length = std::hypot((*values)[0], (*values)[1], (*values)[2]);
  for (float& value : *values)
    check(std::isfinite(value /= length), name + " must be finite, with a direction");
  return values;
}

merge::Settings settings_of(const Options& options) {
  merge::KnownSupport known{normalised(options.support, "support"), normalised(options.up, "up")};
  if (known.plane && known.plane->back() < 0)  // objects are on the side that the camera sees
    for (float& value : *known.plane) value = -value;
  return {options.granularity, options.working_pixels, known};
}

template <class Pixel, class T>
std::vector<Pixel> packed(const Rows<T>& rows, const Images& images, const std::string& name) {
  const size_t bytes = images.width * sizeof(Pixel), step = rows.step ? rows.step : bytes;
  check(step >= bytes, "the step of " + name + " is shorter than a row: give it in bytes");
  std::vector<Pixel> pixels(static_cast<size_t>(images.width) * images.height);
  for (size_t y = 0; y < static_cast<size_t>(images.height); ++y)
    std::memcpy(&pixels[y * images.width], reinterpret_cast<const char*>(rows.data) + y * step, bytes);
  return pixels;
}

std::vector<float> depth_in_metres(const Images& images) {
  const int width = images.width, height = images.height;
  std::vector<float> stored, metres(static_cast<size_t>(width) * height, kMissing);
  if (images.metres.data) {
    stored = packed<float>(images.metres, images, "metres");
  } else if (images.units.data) {
    for (const uint16_t value : packed<uint16_t>(images.units, images, "units"))
      stored.push_back(value == kSaturated ? 0 : value);
  } else {
    return metres;
  }
  const double unit = images.units.data ? images.metres_per_unit : 1;
  to_metres({stored.data(), width, height}, unit, {metres.data(), width, height});
  const float median = median_depth({metres.data(), width, height});
  check(!(median < kNearestMedian || median > kFarthestMedian),
        "the median depth is " + std::to_string(median) + " m, so its unit is wrong");
  return metres;
}

}  // namespace

Segmentation segment(const Images& images, const Camera& camera, const Options& options) {
  check_arguments(images, camera, options);
  const int width = images.width, height = images.height;
  auto color = packed<Rgb>(images.color, images, "color");
  auto depth = depth_in_metres(images);
  auto mask =
      images.mask.data ? packed<uint8_t>(images.mask, images, "mask") : std::vector<uint8_t>(color.size(), 1);
  for (size_t i = 0; i < color.size(); ++i) {
    if (images.is_bgr) std::swap(color[i].r, color[i].b);
    mask[i] = mask[i] != 0;
    if (!mask[i]) color[i] = {0, 0, 0}, depth[i] = kMissing;
  }

  const Frame frame{{color.data(), width, height},
                    {depth.data(), width, height},
                    {camera.fx, camera.fy, camera.cx, camera.cy}};
  Segmentation result;
  result.labels.resize(color.size());
  ThreadPool pool(options.threads);
  merge::Result judged = merge::segment(frame, {mask.data(), width, height}, shipped_model(),
                                        settings_of(options), {result.labels.data(), width, height}, pool);

  for (const float objectness : judged.objectness) result.is_object.push_back(objectness > 0.5f);
  result.objects = result.labels;
  for (int32_t& id : result.objects) id = result.is_object[id] ? id : 0;
  result.confidence = std::move(judged.confidence);
  result.support = judged.support;
  return result;
}

}  // namespace rgbdseg
