#include "gpssc/runtime/core/Arena.h"

#include <algorithm>
#include <bit>

namespace gpssc::rt {
namespace {

/// Also the alignment of every block.
constexpr size_t SmallestBlock = 16;
constexpr size_t SmallestChunk = size_t{1} << 16;

unsigned sizeClass(size_t bytes) { return std::bit_width(std::max(bytes, SmallestBlock) - 1); }

} // namespace

void *Arena::do_allocate(size_t bytes, size_t /*alignment*/) {
  const unsigned index = sizeClass(bytes);
  if (FreeBlock *block = freeLists[index]) {
    freeLists[index] = block->next;
    return block;
  }
  const size_t size = size_t{1} << index;
  if (unused.size() < size) {
    const size_t wanted = std::max(size, SmallestChunk);
    if (chunksUsed == chunks.size())
      chunks.emplace_back();
    Chunk &chunk = chunks[chunksUsed++];
    if (chunk.size < wanted)
      chunk = {std::make_unique_for_overwrite<std::byte[]>(wanted), wanted};
    unused = {chunk.memory.get(), chunk.size};
  }
  void *block = unused.data();
  unused = unused.subspan(size);
  return block;
}

void Arena::do_deallocate(void *block, size_t bytes, size_t /*alignment*/) {
  FreeBlock *&list = freeLists[sizeClass(bytes)];
  list = new (block) FreeBlock{list};
  anyFreed = true;
}

void Arena::rewind() {
  chunksUsed = 0;
  unused = {};
  if (std::exchange(anyFreed, false))
    freeLists.fill(nullptr);
}

} // namespace gpssc::rt
