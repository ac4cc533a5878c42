// What picking reads: a labelled frame in metres, seen through any lens.
#pragma once

#include <algorithm>
#include <vector>

#include "geometry/vector.hpp"
#include "grid/image.hpp"

namespace rgbdseg::picks {

// x / z and y / z of what a pixel sees.
struct Ray {
  float u, v;
};

// A pixel's ray, and how it changes for a step of one pixel.
struct RayFan {
  Ray ray, per_column, per_row;
};

// The rays of every `spacing`-th pixel, up to past the last one. A lens is smooth between them.
struct Lens {
  Image<const Ray> rays;
  int spacing;

  RayFan operator()(int x, int y) const {
    const int column = x / spacing, row = y / spacing;
    const float s = static_cast<float>(x - column * spacing), t = static_cast<float>(y - row * spacing);
    const Ray a = rays(column, row), b = rays(column + 1, row), c = rays(column, row + 1);
    const float per = 1.f / spacing;
    const Ray across{(b.u - a.u) * per, (b.v - a.v) * per}, down{(c.u - a.u) * per, (c.v - a.v) * per};
    return {{a.u + across.u * s + down.u * t, a.v + across.v * s + down.v * t}, across, down};
  }
};

struct Pixel {
  int x, y;
};

struct Scene {
  Image<const Rgb> color;
  Image<const float> depth;
  Image<const int32_t> labels;
  Lens lens;
  Float3 up;

  bool shows(int id, Pixel p) const {
    return p.x >= 0 && p.y >= 0 && p.x < labels.width && p.y < labels.height && labels(p.x, p.y) == id;
  }
  // The depth of a pixel that shows `id`, or 0. Some sensors leave every other pixel blank, so from a
  // blank one `p` moves to a neighbour.
  float read(int id, Pixel& p) const {
    if (const float z = depth(p.x, p.y); z > 0) return z;
    for (const Pixel other : {Pixel{p.x ^ 1, p.y}, Pixel{p.x, p.y ^ 1}, Pixel{p.x ^ 1, p.y ^ 1}}) {
      if (shows(id, other) && depth(other.x, other.y) > 0) return p = other, depth(p.x, p.y);
    }
    return 0;
  }
  Float3 point(Pixel p) const {
    const Ray ray = lens(p.x, p.y).ray;
    return Float3{ray.u, ray.v, 1} * depth(p.x, p.y);
  }
};

// A unit vector at right angles to another.
inline Float3 across(Float3 direction) {
  return unit(cross(direction, std::abs(direction.x) < 0.9f ? Float3{1, 0, 0} : Float3{0, 1, 0}));
}

}  // namespace rgbdseg::picks
