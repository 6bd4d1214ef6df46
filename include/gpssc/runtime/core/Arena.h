// The memory of one replication.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

namespace gpssc::rt {

/// Recycles what is freed, and forgets everything at once in a few nanoseconds. The standard pool
/// resources hand their memory back to malloc on release, which costs more than a short
/// replication does. Nothing made here is ever destroyed, so it must own no other memory.
class Arena final : public std::pmr::memory_resource {
public:
  /// Containers made this way allocate from the arena too.
  template <class T, class... Arguments> T &make(Arguments &&...arguments) {
    return *std::pmr::polymorphic_allocator<>(this).new_object<T>(
        std::forward<Arguments>(arguments)...);
  }

  template <class T> std::span<T> makeArray(size_t size, const T &value = {}) {
    T *first = std::pmr::polymorphic_allocator<T>(this).allocate(size);
    std::uninitialized_fill_n(first, size, value);
    return {first, size};
  }

  template <class T> void recycle(std::span<T> array) {
    if (!array.empty())
      std::pmr::polymorphic_allocator<T>(this).deallocate(array.data(), array.size());
  }

  void rewind();

private:
  struct FreeBlock {
    FreeBlock *next;
  };
  struct Chunk {
    std::unique_ptr<std::byte[]> memory;
    size_t size;
  };

  void *do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void *block, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }

  std::vector<Chunk> chunks;
  size_t chunksUsed = 0;
  std::span<std::byte> unused;
  /// Indexed by the logarithm of the size.
  std::array<FreeBlock *, 64> freeLists{};
  bool anyFreed = false;
};

/// A container that most models never need. It costs one null pointer until it is first changed.
template <class T> class Lazy {
public:
  explicit operator bool() const { return value; }
  T *operator->() const { return value; }
  T &operator*() const { return *value; }
  size_t size() const { return value ? value->size() : 0; }

  T &in(Arena &arena) {
    if (!value)
      value = &arena.make<T>();
    return *value;
  }

private:
  T *value = nullptr;
};

} // namespace gpssc::rt
