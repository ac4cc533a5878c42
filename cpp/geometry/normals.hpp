// Noise and normals from inverse depth, where planes are linear and the noise of
// triangulation is the same at every distance. An inverse depth of 0 or less is missing.
#pragma once

#include "geometry/vector.hpp"
#include "grid/plane.hpp"

namespace rgbdseg {

// A robust deviation of positive values from the line between their neighbours `lag` pixels away.
float estimate_noise(const Plane<float>& values, int lag);

// How far the inverse depth of two pixels `distance` apart may differ on one surface, seen at up to 74°.
inline float continuity_limit(float inverse_depth, float distance, float focal, float noise) {
  return inverse_depth * (3.5f * distance / focal) + 3 * noise;
}

struct NormalMap {
  NormalMap() = default;
  NormalMap(int width, int height)
      : x(width, height), y(width, height), z(width, height), residual(width, height) {}

  Plane<float> x, y, z;   // unit and towards the camera, or zero without depth
  Plane<float> residual;  // the fit's root mean square error, in inverse depth
};

// Fits a plane to the 5×5 window of each pixel in the given rows, skipping holes and jumps.
void fit_normals(const Plane<float>& inverse_depth, Pinhole camera, float noise, int begin, int end,
                 const NormalMap& normals);

}  // namespace rgbdseg
