// A view of values that follow each other in memory, as C++20's std::span.
#pragma once

namespace rgbdseg {

template <class T>
struct ArrayView {
  T* data;
  int size;

  T* begin() const { return data; }
  T* end() const { return data + size; }
};

}  // namespace rgbdseg
