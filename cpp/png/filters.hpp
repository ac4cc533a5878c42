// Undoes PNG's row filters, which take libpng most of the time that it spends on a camera's frame.
#pragma once

#include "grid/image.hpp"

namespace rgbdseg::png {

// Each row of `filtered` is its filter's number, and then the bytes of a row of `pixels`, which have 2 or 3
// bytes each. False if a number names no filter.
bool unfilter(Image<const uint8_t> filtered, int pixel_bytes, Image<uint8_t> pixels);

}  // namespace rgbdseg::png
