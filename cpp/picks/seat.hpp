// How a suction cup would sit at one pixel.
#pragma once

#include <optional>

#include "picks/scene.hpp"

namespace rgbdseg::picks {

// Lengths are in metres.
struct Seat {
  Pixel pixel;
  Float3 point, normal;
  float roughness;  // the root mean square of the distances from a plane
  float room;       // to the nearest edge, crease or end of the depth; at most `most_room`
  float mottling;   // the deviation of the brightness under the cup, over its mean
  Pixel roomier;    // the middle of the face around it
};

float most_room(float radius);

// A quick look from a pixel of the object that has depth. The cup need not fit.
std::optional<Seat> estimate_seat(const Scene& scene, Pixel pixel, float radius);

// None unless the whole cup lies on the object, on a surface that was measured and is flat enough.
std::optional<Seat> verify_seat(const Scene& scene, const Seat& estimate, float radius);

}  // namespace rgbdseg::picks
