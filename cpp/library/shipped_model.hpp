// python/rgbdseg/models/objects.npz, whose arrays cmake/embed_arrays.cmake compiles into the library.
#pragma once

#include "merge/model.hpp"

namespace rgbdseg {

const merge::Model& shipped_model();

}  // namespace rgbdseg
