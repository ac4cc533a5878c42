// Uninitialised scratch memory. Each thread keeps its freed blocks for the next frame, because
// faulting in fresh pages costs about as much as segmenting them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "grid/image.hpp"

namespace rgbdseg {

struct Block {
  void* data = nullptr;
  size_t bytes = 0;
};

Block acquire_block(size_t bytes);
void release_block(Block block) noexcept;

struct Shelf;

// The kept blocks of a worker. It ends with each call, so the thread that starts it holds them in between.
class WorkerShelf {
 public:
  WorkerShelf();
  ~WorkerShelf();
  // Exchanges them with the current thread's. The worker calls this first and last.
  void exchange();

 private:
  std::unique_ptr<Shelf> shelf_;
};

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t size) : block_(acquire_block(size * sizeof(T))), size_(size) {}
  Buffer(size_t size, const T& value) : Buffer(size) { std::fill(begin(), end(), value); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { release_block(block_); }

  T* data() const { return static_cast<T*>(block_.data); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) const { return data()[index]; }
  void shrink(size_t size) { size_ = std::min(size, size_); }

 private:
  Block block_;
  size_t size_ = 0;
};

// Hints that these items will soon be read.
template <class T>
void prefetch([[maybe_unused]] const T* items, [[maybe_unused]] int count) {
#ifdef __GNUC__
  for (size_t at = 0; at < count * sizeof(T); at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(items) + at);
#endif
}

// An image that owns its pixels.
template <class T>
struct Raster : Image<T> {
  Raster() = default;
  Raster(int columns, int rows) : pixels(static_cast<size_t>(columns) * rows) {
    static_cast<Image<T>&>(*this) = {pixels.data(), columns, rows};
  }
  Buffer<T> pixels;
};

}  // namespace rgbdseg
