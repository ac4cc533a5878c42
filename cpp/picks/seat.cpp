#include "picks/seat.hpp"

#include <array>

namespace rgbdseg::picks {
namespace {

constexpr float kLeastFitPixels = 4;    // the radius under which a normal is noise
constexpr float kLeastMeasured = 0.8f;  // the share of the cup that has depth
constexpr float kLeastFacing = 0.3f;    // the cosine to the camera under which depth is unsure
constexpr float kCreaseSlope = 0.12f;
constexpr int kDirections = 16;
constexpr int kDarkLevels = 60;  // keeps the noise of dark pixels from counting as a pattern

// The deviation of a common depth camera's readings.
float noise_at(float z) { return 0.0004f + 0.0018f * z * z; }

// A plane through the surroundings of a pixel, with axes in it. So near, pixels are linear in these.
class Tangent {
 public:
  // It starts out square to the optical axis.
  Tangent(const Scene& scene, Pixel pixel)
      : scene_(&scene),
        id_(scene.labels(pixel.x, pixel.y)),
        pixel_(pixel),
        fan_(scene.lens(pixel.x, pixel.y)) {
    set({0, 0, 1 / scene.depth(pixel.x, pixel.y)});
  }

  // Moves to the least-squares plane of a disc, with 2 `half` + 1 samples across. False if there is none.
  bool fit(float radius, int half) {
    Symmetric3<float> squares;
    Float3 sums;
    float gap_squares = 0;
    int samples = 0, light = 0, light_squares = 0;
    strays = 0;
    for (int j = -half; j <= half; ++j) {
      for (int i = -half; i <= half; ++i) {
        if (i * i + j * j > half * half + 1) continue;
        ++samples;
        Pixel p = pixel_at(radius / half * i, radius / half * j);
        const bool is_own = scene_->shows(id_, p);
        strays += !is_own;
        if (!is_own) continue;
        const Rgb rgb = scene_->color(p.x, p.y);
        const int level = rgb.r + rgb.g + rgb.b + kDarkLevels;
        light += level, light_squares += level * level;
        if (const float z = scene_->read(id_, p); z > 0) {
          const float gap = 1 / z - dot(inverse_, offset(p));
          squares += Symmetric3<float>::outer(offset(p)), sums += offset(p) * gap, gap_squares += gap * gap;
        }
      }
    }
    const Symmetric3<float> adjugate = squares.adjugate();
    const float count = squares.zz, determinant = dot({squares.xx, squares.xy, squares.xz},
                                                      Float3{adjugate.xx, adjugate.xy, adjugate.xz});
    if (count < 8 || !(determinant > 0.01f * squares.xx * squares.yy * count)) return false;
    const Float3 change = adjugate * sums * (1 / determinant);
    set(inverse_ + change);
    measured = count / samples;
    mottling = std::sqrt(std::max(1.f * (samples - strays) * light_squares / light / light - 1, 0.f));
    roughness =
        std::sqrt(std::max(gap_squares - dot(change, sums), 0.f) / (count - 3)) * distance_ / inverse_.z;
    return inverse_.z > 0 && facing() > kLeastFacing;
  }

  // How far the surface is seen to stay in the plane, going the unit vector (s, t) in it.
  float reach(float s, float t, float step, float limit) const {
    const float tolerance = 0.001f + 2 * noise_at(1 / inverse_.z);
    float reached = 0;
    for (float way = step; way < limit + step / 2; way += step) {
      Pixel p = pixel_at(s * way, t * way);
      if (!scene_->shows(id_, p)) break;
      if (!(scene_->read(id_, p) > 0)) continue;
      if (std::abs(height(p)) > tolerance + kCreaseSlope * way) break;
      reached = way;
    }
    return reached;
  }

  Pixel pixel_at(float s, float t) const {
    const auto whole = [](float value) {  // absurd depths give infinities and NaN
      return std::abs(value) < 3e4f ? static_cast<int>(value + 32768.5f) - 32768 : -(1 << 29);
    };
    return {pixel_.x + whole(first_[0] * s + second_[0] * t),
            pixel_.y + whole(first_[1] * s + second_[1] * t)};
  }
  // Of a pixel with depth, over the plane.
  float height(Pixel p) const { return (1 - scene_->depth(p.x, p.y) * dot(inverse_, offset(p))) * distance_; }
  float facing() const { return -dot(normal, unit(Float3{fan_.ray.u, fan_.ray.v, 1})); }
  float metres_per_pixel() const { return std::abs(fan_.per_column.u) / inverse_.z; }

  Float3 normal;
  // Of the last fit.
  float roughness = 0, measured = 0, mottling = 0;
  int strays = 0;  // samples off the object

 private:
  Float3 offset(Pixel p) const {
    return {static_cast<float>(p.x - pixel_.x), static_cast<float>(p.y - pixel_.y), 1};
  }

  void set(Float3 inverse) {
    inverse_ = inverse;
    const auto [ray, column, row] = fan_;
    const float per_area = 1 / (column.u * row.v - column.v * row.u);
    const float a = (row.v * inverse.x - column.v * inverse.y) * per_area;
    const float b = (column.u * inverse.y - row.u * inverse.x) * per_area;
    const Float3 plane{a, b, inverse.z - a * ray.u - b * ray.v};  // its product with the plane's points is 1
    distance_ = 1 / length(plane), normal = plane * -distance_;
    const auto in_pixels = [&, ray = ray, column = column, row = row](Float3 axis) {
      const float u = (axis.x - axis.z * ray.u) * inverse.z, v = (axis.y - axis.z * ray.v) * inverse.z;
      return std::array{(row.v * u - row.u * v) * per_area, (column.u * v - column.v * u) * per_area};
    };
    const Float3 axis = across(normal);
    first_ = in_pixels(axis), second_ = in_pixels(cross(normal, axis));
  }

  const Scene* scene_;
  int id_;
  Pixel pixel_;
  RayFan fan_;
  Float3 inverse_;  // its product with a pixel's offset is the plane's inverse depth there
  float distance_ = 0;
  std::array<float, 2> first_{}, second_{};
};

// Looks along every `stride`-th direction.
Seat seat_on(const Scene& scene, Pixel pixel, const Tangent& tangent, float radius, float step, int stride) {
  constexpr float kCosines[kDirections] = {1,         0.92388f,  0.70711f, 0.38268f,  0,         -0.38268f,
                                           -0.70711f, -0.92388f, -1,       -0.92388f, -0.70711f, -0.38268f,
                                           0,         0.38268f,  0.70711f, 0.92388f};
  float room = most_room(radius), middle_s = 0, middle_t = 0;
  for (int k = 0; k < kDirections; k += stride) {
    const float s = kCosines[k], t = kCosines[(k + 12) % kDirections];
    const float reach = tangent.reach(s, t, step, most_room(radius));
    room = std::min(room, reach), middle_s += s * reach, middle_t += t * reach;
  }
  const float weight = 1.5f * stride / kDirections;
  return {pixel,
          scene.point(pixel),
          tangent.normal,
          tangent.roughness,
          room,
          tangent.mottling,
          tangent.pixel_at(middle_s * weight, middle_t * weight)};
}

float fit_radius(const Tangent& tangent, float radius) {
  return std::max(radius, kLeastFitPixels * tangent.metres_per_pixel());
}

}  // namespace

float most_room(float radius) { return std::max(4 * radius, 0.02f); }

std::optional<Seat> estimate_seat(const Scene& scene, Pixel pixel, float radius) {
  Tangent tangent(scene, pixel);
  if (!tangent.fit(fit_radius(tangent, 0.8f * radius), 2)) return {};
  return seat_on(scene, pixel, tangent, radius, most_room(radius) / 6, 2);
}

std::optional<Seat> verify_seat(const Scene& scene, const Seat& estimate, float radius) {
  Tangent tangent(scene, estimate.pixel);
  const float pixel = tangent.metres_per_pixel(), cup = fit_radius(tangent, radius + pixel);
  const int half = cup / pixel < 10 ? static_cast<int>(cup / pixel) + 1 : 10;
  if (!tangent.fit(0.8f * cup, 3) || !tangent.fit(cup, half)) return {};
  const float noise = noise_at(estimate.point.z);
  if (tangent.strays > 0 || tangent.measured < kLeastMeasured || tangent.roughness > 0.08f * radius + noise ||
      std::abs(tangent.height(estimate.pixel)) > 0.1f * radius + 1.5f * noise)
    return {};
  Seat seat = seat_on(scene, estimate.pixel, tangent, radius, std::max(pixel, most_room(radius) / 20), 1);
  if (!(seat.room >= radius)) return {};
  // A wider fit has less noise in its normal, and shows a gentle curve.
  if (0.8f * seat.room > cup && tangent.fit(0.8f * seat.room, 5)) {
    seat.normal = tangent.normal, seat.roughness = std::max(seat.roughness, tangent.roughness);
    seat.mottling = std::max(seat.mottling, (seat.mottling + tangent.mottling) / 2);
  }
  return seat;
}

}  // namespace rgbdseg::picks
