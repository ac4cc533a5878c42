#include "render/shadow.hpp"

#include <algorithm>

namespace rgbdseg::render {
namespace {

constexpr double kBias = 0.003;  // metres
constexpr int kTaps = 3;         // a pixel; a 2x2 block of pixels covers the whole disc
constexpr int kDiscPoints = 4 * kTaps;

bool is_lit(const ShadowMap& map, Vec3 point) {
  const Viewport& lens = map.lens;
  const double inverse = 1 / point.z;
  const double x = lens.fx * point.x * inverse + lens.cx;
  const double y = lens.fy * point.y * inverse + lens.cy;
  if (!(point.z > 0 && x >= 0 && y >= 0 && x < lens.width - 1 && y < lens.height - 1)) return true;
  const float* above = map.depth + static_cast<std::ptrdiff_t>(y) * lens.width + static_cast<int>(x);
  const float* below = above + lens.width;
  // Against the farthest of the four texels around it, a slanted plane never shades itself.
  return point.z < std::max(std::max(above[0], above[1]), std::max(below[0], below[1])) + kBias;
}

// Evenly spread points, on a sunflower spiral.
std::array<Vec3, kDiscPoints> disc(double radius) {
  constexpr double kGoldenAngle = 2.399963229728653;
  std::array<Vec3, kDiscPoints> points;
  for (int i = 0; i < kDiscPoints; ++i) {
    points[i] = Vec3{std::cos(i * kGoldenAngle), std::sin(i * kGoldenAngle), 0} *
                (radius * std::sqrt((i + 0.5) / kDiscPoints));
  }
  return points;
}

}  // namespace

void lit_share(const float* depth, const float* normals, const Viewport& camera, const ShadowMap& map,
               double softness, float* lit) {
  const std::array<Vec3, kDiscPoints> offsets = disc(softness);
  std::size_t at = 0;
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x, ++at) {
      const Vec3 point = map.from_camera.apply(camera.ray(x, y) * depth[at]);
      if (softness <= 0) {
        lit[at] = is_lit(map, point) ? 1.0f : 0.0f;
        continue;
      }
      const Vec3 normal = map.from_camera.rotate(load(normals + 3 * at));
      int reached = 0;
      for (int tap = 0; tap < kTaps; ++tap) {
        const Vec3 offset = offsets[4 * tap + 2 * (y & 1) + (x & 1)];
        reached += is_lit(map, point + offset - normal * dot(offset, normal));
      }
      lit[at] = static_cast<float>(reached) * (1.0f / kTaps);
    }
  }
}

}  // namespace rgbdseg::render
