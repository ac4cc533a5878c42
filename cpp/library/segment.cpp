// The public function: what geometry/frame.py and pipeline.py do for Python, on plain buffers.
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

#include "grid/buffer.hpp"
#include "grid/depth.hpp"
#include "grid/labels.hpp"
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
Raster<Pixel> packed(const Rows<T>& rows, const Images& images, const std::string& name) {
  const size_t bytes = images.width * sizeof(Pixel), step = rows.step ? rows.step : bytes;
  check(step >= bytes, "the step of " + name + " is shorter than a row: give it in bytes");
  Raster<Pixel> pixels(images.width, images.height);
  for (int y = 0; y < images.height; ++y)
    std::memcpy(pixels.row(y), reinterpret_cast<const char*>(rows.data) + y * step, bytes);
  return pixels;
}

Raster<float> depth_in_metres(const Images& images) {
  Raster<float> metres(images.width, images.height);
  if (images.metres.data) {
    to_metres(packed<float>(images.metres, images, "metres"), 1, metres);
  } else if (images.units.data) {
    const auto units = packed<uint16_t>(images.units, images, "units");
    for (uint16_t& value : units.pixels) value = value == kSaturated ? 0 : value;
    to_metres(units, images.metres_per_unit, metres);
  } else {
    std::fill(metres.pixels.begin(), metres.pixels.end(), kMissing);
  }
  const float median = median_depth(metres);
  check(!(median < kNearestMedian || median > kFarthestMedian),
        "the median depth is " + std::to_string(median) + " m, so its unit is wrong");
  return metres;
}

// 1 where to segment. The colour and the depth are blanked elsewhere.
Raster<uint8_t> apply_mask(const Images& images, Image<Rgb> color, Image<float> depth) {
  if (!images.mask.data) {
    Raster<uint8_t> everywhere(images.width, images.height);
    std::fill(everywhere.pixels.begin(), everywhere.pixels.end(), uint8_t{1});
    return everywhere;
  }
  auto mask = packed<uint8_t>(images.mask, images, "mask");
  for (int i = 0, size = mask.size(); i < size; ++i) {
    mask[i] = mask[i] != 0;
    if (!mask[i]) color[i] = {0, 0, 0}, depth[i] = kMissing;
  }
  return mask;
}

}  // namespace

Segmentation segment(const Images& images, const Camera& camera, const Options& options) {
  check_arguments(images, camera, options);
  const int width = images.width, height = images.height;
  const auto color = packed<Rgb>(images.color, images, "color");
  if (images.is_bgr)
    for (Rgb& pixel : color.pixels) std::swap(pixel.r, pixel.b);
  const auto depth = depth_in_metres(images);
  const auto mask = apply_mask(images, color, depth);

  const Frame frame{color, depth, {camera.fx, camera.fy, camera.cx, camera.cy}};
  Segmentation result;
  result.labels.resize(color.size());
  result.objects.resize(color.size());
  const Image<int32_t> labels{result.labels.data(), width, height};
  ThreadPool pool(options.threads);
  merge::Result judged = merge::segment(frame, mask, shipped_model(), settings_of(options), labels, pool);

  std::vector<int32_t> object_ids;
  for (const float objectness : judged.objectness) {
    result.is_object.push_back(objectness > 0.5f);
    object_ids.push_back(result.is_object.back() ? static_cast<int32_t>(object_ids.size()) : 0);
  }
  relabel(labels, object_ids.data(), {result.objects.data(), width, height}, pool);
  result.confidence = std::move(judged.confidence);
  result.support = judged.support;
  return result;
}

}  // namespace rgbdseg
