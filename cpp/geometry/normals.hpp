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

// The planes at some neighbouring pixels of a row.
struct NormalRun {
  static constexpr int kLength = 32;
  alignas(64) float x[kLength], y[kLength], z[kLength];  // unit and towards the camera, or zero without depth
  float residual[kLength];                               // the fit's root mean square error, in inverse depth
};

// Fits a plane to the 5×5 window of each pixel from (first, y) on, as far as the run and the row reach,
// skipping holes and jumps.
void fit_normals(const Plane<float>& inverse_depth, Pinhole camera, float noise, int first, int y,
                 NormalRun& normals);

}  // namespace rgbdseg
