// A result drawn over its picture.
#pragma once

#include "grid/image.hpp"

namespace rgbdseg::render {

// Mixes in the tint of each pixel's object, and outlines objects in white and other segments in grey.
void draw_overlay(Image<const Rgb> color, Image<const int32_t> labels, Image<const int32_t> objects,
                  const Rgb* tints, Image<Rgb> picture);

}  // namespace rgbdseg::render
