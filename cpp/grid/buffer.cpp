#include "grid/buffer.hpp"

#include <array>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace rgbdseg {
namespace {

#ifdef RGBDSEG_SANITIZE
constexpr bool kRecycle = false;  // reuse and rounding would hide overruns from the sanitizer
#else
constexpr bool kRecycle = true;
#endif
constexpr size_t kMostKeptBytes = size_t{40} << 20;
constexpr size_t kHugePage = size_t{2} << 20;

std::align_val_t alignment(size_t bytes) { return std::align_val_t{bytes >= 2 * kHugePage ? kHugePage : 64}; }

void free_block(Block block) { ::operator delete(block.data, alignment(block.bytes)); }

// Four sizes an octave, so that slightly different frames reuse each other's blocks.
size_t size_class(size_t bytes) {
  size_t step = 64;
  while (step * 8 < bytes) step *= 2;
  return (bytes / step + 1) * step;
}

}  // namespace

struct Shelf {
  std::array<Block, 96> blocks;  // oldest first
  size_t count = 0;
  size_t bytes = 0;

  Block take(size_t index) {
    const Block block = blocks[index];
    std::copy(blocks.begin() + index + 1, blocks.begin() + count, blocks.begin() + index);
    --count;
    bytes -= block.bytes;
    return block;
  }
  ~Shelf() {
    while (count) free_block(take(count - 1));
  }
};

static thread_local Shelf shelf;
static thread_local std::unique_ptr<Shelf> spare_shelf;

WorkerShelf::WorkerShelf() : shelf_(spare_shelf ? std::move(spare_shelf) : std::make_unique<Shelf>()) {}
WorkerShelf::~WorkerShelf() { spare_shelf = std::move(shelf_); }

void WorkerShelf::exchange() {
  std::swap(shelf.blocks, shelf_->blocks);
  std::swap(shelf.count, shelf_->count);
  std::swap(shelf.bytes, shelf_->bytes);
}

Block acquire_block(size_t bytes) {
  if (kRecycle) bytes = size_class(bytes);
  for (size_t i = shelf.count; i-- > 0;) {
    if (shelf.blocks[i].bytes == bytes) return shelf.take(i);
  }
  void* data = ::operator new(bytes, alignment(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * kHugePage) madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return {data, bytes};
}

void release_block(Block block) noexcept {
  if (!block.data) return;
  if (!kRecycle || block.bytes > kMostKeptBytes / 2) return free_block(block);
  while (shelf.count == shelf.blocks.size() || shelf.bytes + block.bytes > kMostKeptBytes) {
    free_block(shelf.take(0));
  }
  shelf.blocks[shelf.count++] = block;
  shelf.bytes += block.bytes;
}

}  // namespace rgbdseg
