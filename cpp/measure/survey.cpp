#include "measure/survey.hpp"

#include "geometry/normals.hpp"
#include "grid/math.hpp"

namespace rgbdseg::measure {
namespace {

constexpr float kLeastFacing = 0.17f;  // sensors see nothing steeper than 80°
constexpr int kMostPoints = 8000;

float inverse_depth_noise(const Frame& frame) {
  const int stride = static_cast<int>(clamp(frame.camera.fx / 130, 1, 1000));
  const Plane<float> inverse_depth(ceil_div(frame.depth.width, stride), ceil_div(frame.depth.height, stride));
  float largest = 1e-30f;
  for (int y = 0; y < inverse_depth.height; ++y) {
    for (int x = 0; x < inverse_depth.width; ++x)
      largest = greater(inverse_depth(x, y) = greater(1 / frame.depth(x * stride, y * stride), 0), largest);
  }
  for (int y = 0; y < inverse_depth.height; ++y) {
    for (int x = 0; x < inverse_depth.width; ++x) inverse_depth(x, y) /= largest;
  }
  return largest * estimate_noise(inverse_depth, 2);
}

class Surveyor {
 public:
  Surveyor(const Frame& frame, Image<const int32_t> labels, const std::vector<int32_t>& object_of,
           const Setting& setting)
      : frame_(frame),
        labels_(labels),
        object_of_(object_of),
        setting_(setting),
        noise_(inverse_depth_noise(frame)) {
    if (const auto& plane = setting.support)
      up_ = {(*plane)[0], (*plane)[1], (*plane)[2]}, camera_height_ = (*plane)[3];
  }

  void measure(int id, Survey& survey) const {
    const Patches patches(frame_, labels_, id, survey.bounds, noise_);
    const Bounds b = survey.bounds;
    const int stride = 1 + static_cast<int>(std::sqrt(survey.pixels / kMostPoints));
    std::vector<Float3> points, normals;
    Double3 centroid, normal;
    Outline outline;
    for (int y = b.top; y <= b.bottom; ++y) {
      for (int x = b.left; x <= b.right;) {
        // One cell's part of the row.
        const Patch& patch = patches(x, y);
        const int last = std::min(b.right, x + patches.cell - 1);
        const Pinhole c = frame_.camera;
        const Float3 facing = unit(Float3{patch.slope_x * c.fx, patch.slope_y * c.fy,
                                          patch.inverse_depth - patch.slope_x * (patch.x - c.cx) -
                                              patch.slope_y * (patch.y - c.cy)}) *
                              -1;
        const Float3 sight = ray(x, y);
        const float cosine = greater(-dot(facing, sight), kLeastFacing * length(sight)),
                    unit_area = 1 / (c.fx * c.fy * cosine);
        float area = 0;
        Float3 moment;
        for (; x <= last; ++x) {
          if (labels_(x, y) != id) continue;
          const float z = 1 / patch.at(x, y, 2.f * patches.cell), own_area = z * z * unit_area;
          area += own_area, moment += ray(x, y) * (z * own_area);
          look_around(id, x, y, z, outline);
          if (stride > 1 && (x % stride || y % stride)) continue;
          // A plane cuts corners, so a depth that is off it by more than the noise, but not by far, is kept.
          const float raw = frame_.depth(x, y), gap = std::abs(raw - z), sigma = noise_ * z * z;
          const bool corner = gap > 2.5f * sigma && gap < 2.5f * sigma + 5 * z / c.fx;
          if (corner || gap <= 2.5f * sigma || (!setting_.solid && patch.remoteness <= 2))
            points.push_back(ray(x, y) * (corner && setting_.solid ? raw : z));
        }
        if (area > 0 && patch.remoteness == 0) normals.push_back(facing);
        survey.area += area, centroid += moment.as<double>(), normal += (facing * area).as<double>();
      }
    }
    survey.centroid = (centroid * (1 / survey.area)).as<float>(), survey.normal = unit(normal).as<float>();
    survey.occluded = outline.occluded / greater(outline.length, 1);
    if (setting_.solid && setting_.support && stands_on_support(points, survey.centroid)) {
      // Shadowed table at an object's foot often shares its label.
      const float lowest = lesser(2 * noise_ * square(survey.centroid.z) + 0.002f * survey.centroid.z,
                                  height(survey.centroid) / 2);
      points.erase(
          std::remove_if(points.begin(), points.end(), [&](Float3 point) { return height(point) < lowest; }),
          points.end());
    }
    if (points.empty()) points.push_back(survey.centroid);
    fit_boxes(points, normals, outline.over_objects < 0.15f * outline.length, stride, survey);
  }

 private:
  struct Outline {
    float length = 0, occluded = 0, over_objects = 0;
  };

  Float3 ray(int x, int y) const {
    return {(x - frame_.camera.cx) / frame_.camera.fx, (y - frame_.camera.cy) / frame_.camera.fy, 1};
  }
  float height(Float3 point) const { return dot(up_, point) + camera_height_; }

  // False for a thing that hangs below the plane, or reaches well under it.
  bool stands_on_support(const std::vector<Float3>& points, Float3 centroid) const {
    const float depth = 4 * noise_ * square(centroid.z) + 0.015f * centroid.z;
    const size_t under =
        std::count_if(points.begin(), points.end(), [&](Float3 point) { return height(point) < -depth; });
    return height(centroid) > 0 && 20 * under <= points.size();
  }

  // Classifies the outline at a pixel by what lies a little way beyond it.
  void look_around(int id, int x, int y, float z, Outline& outline) const {
    const auto inside = [&](int u, int v) {
      return u >= 0 && v >= 0 && u < labels_.width && v < labels_.height;
    };
    for (const auto& [dx, dy] : {std::pair(1, 0), std::pair(-1, 0), std::pair(0, 1), std::pair(0, -1)}) {
      if (!inside(x + dx, y + dy) || labels_(x + dx, y + dy) == id) continue;
      ++outline.length;
      const int step = static_cast<int>(clamp(frame_.camera.fx / 130, 2, 100));
      for (int reach = step; reach <= 4 * step && inside(x + 2 * reach * dx, y + 2 * reach * dy);
           reach += step) {
        const int u = x + reach * dx, v = y + reach * dy;
        if (labels_(u, v) == id) break;
        const float near = frame_.depth(u, v), far = frame_.depth(u + reach * dx, v + reach * dy);
        if (!(near > 0)) continue;
        const float margin = (3 * noise_ * z + 0.004f) * z;
        const bool sloping = labels_(u + reach * dx, v + reach * dy) == labels_(u, v) && far > near &&
                             far - near < 4 * reach * z / frame_.camera.fx;
        const bool approaching = labels_(u + reach * dx, v + reach * dy) == labels_(u, v) && far < near;
        const float at_edge = sloping || approaching ? 2 * near - far : near;
        const float rise = height(ray(u, v) * near) - height(ray(x, y) * z);
        const bool is_object = object_of_[labels_(u, v)] >= 0;
        const bool on_top = is_object && rise > margin && at_edge < z + margin;
        outline.occluded += on_top || (lesser(at_edge, z) < z - margin && near < z - margin);
        outline.over_objects += is_object && rise < margin && height(ray(u, v) * near) > margin;
        break;
      }
    }
  }

  void fit_boxes(const std::vector<Float3>& points, const std::vector<Float3>& normals, bool clear_below,
                 int stride, Survey& survey) const {
    const float pixel = survey.centroid.z / frame_.camera.fx;
    // A pixel's centre lies half a pixel inside the edge.
    const Box flat = fit_box(points, survey.normal, stride * pixel);
    survey.length = greater(flat.side(0), flat.side(1)) + pixel,
    survey.width = lesser(flat.side(0), flat.side(1)) + pixel;
    survey.box = setting_.solid ? fit_box(points, commonest_direction(normals), stride * pixel) : flat;
    if (!setting_.support) return;
    Box upright = fit_box(points, up_, stride * pixel);
    survey.top = upright.high[2] + camera_height_;
    const auto bulk = [&](const Box& box) {
      return (box.side(0) + 8 * pixel) * (box.side(1) + 8 * pixel) * (box.side(2) + 8 * pixel);
    };
    if (!setting_.solid || bulk(upright) > 1.15f * bulk(survey.box)) return;
    // The camera cannot see an underside, nor any side from straight above.
    const float lift = upright.low[2] + camera_height_;
    if (lift > -5 * pixel && (clear_below || lift < 5 * pixel))
      upright.low[2] = lesser(-camera_height_, upright.high[2]);
    survey.box = upright;
  }

  const Frame& frame_;
  Image<const int32_t> labels_;
  const std::vector<int32_t>& object_of_;
  const Setting& setting_;
  float noise_, camera_height_ = 0;
  Float3 up_;
};

}  // namespace

std::vector<Survey> survey(const Frame& frame, Image<const int32_t> labels,
                           const std::vector<int32_t>& object_of, const Setting& setting, ThreadPool& pool) {
  std::vector<int> ids;
  for (size_t id = 0; id < object_of.size(); ++id) {
    if (object_of[id] >= 0) ids.push_back(static_cast<int>(id));
  }
  std::vector<Survey> surveys(ids.size());
  for (int y = 0; y < labels.height; ++y) {
    const int32_t* row = labels.row(y);
    for (int start = 0, end = 0; start < labels.width; start = end) {
      while (end < labels.width && row[end] == row[start]) ++end;
      if (object_of[row[start]] < 0) continue;
      Survey& s = surveys[object_of[row[start]]];
      s.bounds = {std::min(s.bounds.left, start), std::min(s.bounds.top, y),
                  std::max(s.bounds.right, end - 1), y};
      int64_t r = 0, g = 0, b = 0, with_depth = 0;
      for (int x = start; x < end; ++x) {
        const Rgb color = frame.color(x, y);
        r += color.r, g += color.g, b += color.b, with_depth += frame.depth(x, y) > 0;
      }
      s.pixels += end - start, s.with_depth += with_depth, s.color += Vector3<int64_t>{r, g, b}.as<double>();
    }
  }
  const Surveyor surveyor(frame, labels, object_of, setting);
  pool.for_ranges(static_cast<int>(ids.size()), 1, [&](int i, int) {
    surveys[i].color = surveys[i].color * (1.0 / std::max<int64_t>(surveys[i].pixels, 1));
    if (surveys[i].with_depth > 0) surveyor.measure(ids[i], surveys[i]);
  });
  return surveys;
}

}  // namespace rgbdseg::measure
