#include "measure/survey.hpp"

#include <algorithm>

#include "geometry/normals.hpp"
#include "grid/math.hpp"
#include "measure/blade.hpp"

namespace rgbdseg::measure {
namespace {

constexpr int kMostSamples = 2500;              // of an object, besides its outline
constexpr float kMostStray = 0.2f;              // with more, it is the depth that is lacking
constexpr float kClear = 0.1f;                  // the most of a leaf's outline that may be hidden
constexpr float kFacing = 0.7f, kSteep = 0.5f;  // cosines, between which a leaf's area becomes its blade's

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

  // Gives the share of a leaf's pixels that seem to be something else's, or -1 if that is not known.
  float measure(const std::vector<Run>& runs, Survey& survey) const {
    const Patches patches(frame_, labels_, runs, survey.bounds, noise_);
    const int spacing = 1 + static_cast<int>(survey.pixels / kMostSamples),
              stride = 1 + static_cast<int>(std::sqrt(spacing / 3.f));
    Samples samples;
    Double3 centroid, normal;
    Outline outline;
    for (const Run& run : runs) {
      const Patch* patch = &patches(run.begin, run.y);
      const int cell_end = run.begin + patches.cell - (run.begin - survey.bounds.left) % patches.cell;
      for (int begin = run.begin, end = cell_end; begin < run.end;
           begin = end, end += patches.cell, ++patch) {
        // One cell's part of the run.
        const int count = std::min(end, run.end) - begin;
        const float x = begin + (count - 1) / 2.f, z = 1 / patch->at(x, run.y, 2.f * patches.cell);
        const Float3 sight = ray(x, run.y), facing = patch->facing;
        const float cosine = greater(-dot(facing, sight), kLeastFacing * length(sight));
        const float area = count * z * z / (frame_.camera.fx * frame_.camera.fy * cosine);
        const float footprint = area * std::abs(dot(facing, up_));
        survey.area += area, centroid += (sight * (z * area)).as<double>(),
            normal += (facing * area).as<double>();
        survey.footprint += footprint, survey.volume += footprint * greater(height(sight * z), 0);
        if (patch->remoteness == 0) samples.normals.push_back(facing);
      }
      sample(run, patches, spacing, samples, outline);
    }
    survey.centroid = (centroid * (1 / survey.area)).as<float>(), survey.normal = unit(normal).as<float>();
    survey.occluded = outline.occluded / greater(outline.length, 1);
    std::vector<Float3>& points = samples.points;
    if (setting_.solid && setting_.support && stands_on_support(points, survey.centroid)) {
      // Shadowed table at an object's foot often shares its label.
      const float lowest = lesser(2 * noise_ * square(survey.centroid.z) + 0.002f * survey.centroid.z,
                                  height(survey.centroid) / 2);
      points.erase(
          std::remove_if(points.begin(), points.end(), [&](Float3 point) { return height(point) < lowest; }),
          points.end());
    }
    if (points.empty()) points.push_back(survey.centroid);
    fit_boxes(points, samples.normals, outline.over_objects < 0.15f * outline.length, stride, survey);
    if (setting_.solid) return -1;
    const auto blade =
        fit_blade(frame_, runs, samples.inner, survey.normal, noise_ * square(survey.centroid.z));
    if (!blade) return -1;
    survey.area += clamp((kFacing - blade->facing) / (kFacing - kSteep), 0, 1) * (blade->area - survey.area);
    return blade->stray;
  }

 private:
  struct Outline {
    float length = 0, occluded = 0, over_objects = 0;
  };

  struct Samples {
    std::vector<Float3> points, normals;  // on the fitted surface
    std::vector<Float3> inner;            // as measured, away from the rim; for leaves only
  };

  // Visits the outline, and a lattice within it that a golden shift spreads over the columns.
  void sample(const Run& run, const Patches& patches, int spacing, Samples& samples, Outline& outline) const {
    const int32_t *above = labels_.row(std::max(run.y - 1, 0)),
                  *below = labels_.row(std::min(run.y + 1, labels_.height - 1));
    const int y = run.y;
    const int phase = static_cast<int>(y * 0.618034 * spacing + 0.5) % spacing;
    int next = run.begin + (spacing + phase - run.begin % spacing) % spacing;
    for (int x = run.begin; x < run.end; ++x) {
      const bool on_lattice = x == next;
      const bool on_outline =
          (above[x] != run.label) | (below[x] != run.label) | (x == run.begin) | (x == run.end - 1);
      if (!(on_lattice | on_outline)) continue;
      const Patch& patch = patches(x, y);
      const float z = 1 / patch.at(x, y, 2.f * patches.cell);
      if (on_outline) look_around(run.label, x, y, z, outline);
      if (on_lattice) next += spacing;
      // A plane cuts corners, so a depth that is off it by more than the noise, but not by far, is kept.
      const float raw = frame_.depth(x, y), gap = std::abs(raw - z), sigma = noise_ * z * z;
      const bool fits = gap < 2.5f * sigma + 5 * z / frame_.camera.fx, corner = fits && gap > 2.5f * sigma;
      if (fits || (!setting_.solid && patch.remoteness <= 2))
        samples.points.push_back(ray(x, y) * (corner && setting_.solid ? raw : z));
      if (!setting_.solid && fits && !on_outline && patch.remoteness == 0)
        samples.inner.push_back(ray(x, y) * raw);
    }
  }

  Float3 ray(float x, float y) const {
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

void count_pixels(const Frame& frame, const std::vector<Run>& runs, Survey& s) {
  for (const Run& run : runs) {
    s.bounds = {std::min(s.bounds.left, run.begin), std::min(s.bounds.top, run.y),
                std::max(s.bounds.right, run.end - 1), run.y};
    int64_t r = 0, g = 0, b = 0, with_depth = 0;
    for (int x = run.begin; x < run.end; ++x) {
      const Rgb color = frame.color(x, run.y);
      r += color.r, g += color.g, b += color.b, with_depth += frame.depth(x, run.y) > 0;
    }
    s.pixels += run.end - run.begin, s.with_depth += with_depth,
        s.color += Vector3<int64_t>{r, g, b}.as<double>();
  }
  s.color = s.color * (1.0 / std::max<int64_t>(s.pixels, 1));
}

// A leaf's outline often takes in a sliver of the leaf behind it, which depth shows. A sensor whose edges
// are off shows slivers on every leaf, so only what far exceeds the usual share is taken from the area.
void discount_strays(const std::vector<float>& strays, std::vector<Survey>& surveys) {
  // The shadow of what lies in front has no depth either.
  const auto is_clear = [&](size_t i) {
    return surveys[i].occluded < kClear && strays[i] >= 0 && strays[i] < kMostStray;
  };
  std::vector<float> shares;
  for (size_t i = 0; i < strays.size(); ++i) {
    if (is_clear(i)) shares.push_back(strays[i]);
  }
  std::sort(shares.begin(), shares.end());
  for (size_t i = 0; i < strays.size(); ++i) {
    if (is_clear(i)) surveys[i].area *= 1 - greater(strays[i] - 2 * shares[shares.size() / 4], 0);
  }
}

}  // namespace

std::vector<Survey> survey(const Frame& frame, Image<const int32_t> labels,
                           const std::vector<int32_t>& object_of, const Setting& setting, ThreadPool& pool) {
  const int count = *std::max_element(object_of.begin(), object_of.end()) + 1;
  std::vector<Survey> surveys(count);
  std::vector<std::vector<Run>> runs_of(count);
  vectorized([&] {
    std::vector<Run> runs;
    for (int y = 0; y < labels.height; ++y, runs.clear()) {
      append_runs(labels.row(y), y, labels.width, runs);
      for (const Run& run : runs) {
        if (object_of[run.label] >= 0) runs_of[object_of[run.label]].push_back(run);
      }
    }
  });
  const Surveyor surveyor(frame, labels, object_of, setting);
  std::vector<float> strays(count, -1);
  pool.for_ranges(count, 1, [&](int i, int) {
    count_pixels(frame, runs_of[i], surveys[i]);
    if (surveys[i].with_depth > 0) strays[i] = surveyor.measure(runs_of[i], surveys[i]);
  });
  discount_strays(strays, surveys);
  return surveys;
}

}  // namespace rgbdseg::measure
