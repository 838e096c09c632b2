// Large arrays: uninitialised, so that the threads that fill them also take the page faults.
#pragma once

#include <cstdlib>
#include <memory>
#include <type_traits>

#include "base/failure.h"
#include "base/types.h"

namespace hk {

// Asks for huge pages where the system has them. First use of a large array is then several
// times cheaper, and so is walking down the column of a matrix.
void prefer_huge_pages(void* data, std::size_t bytes);

// Leaves new elements unwritten.
template <class T>
struct LazyAllocator {
  static_assert(std::is_trivially_copyable_v<T>);
  using value_type = T;

  LazyAllocator() = default;
  template <class Other>
  LazyAllocator(const LazyAllocator<Other>& /*other*/) {}
  bool operator==(const LazyAllocator& /*other*/) const { return true; }
  bool operator!=(const LazyAllocator& /*other*/) const { return false; }

  T* allocate(std::size_t count) {
    T* data = std::allocator<T>().allocate(count);
    prefer_huge_pages(data, count * sizeof(T));
    return data;
  }
  void deallocate(T* data, std::size_t count) { std::allocator<T>().deallocate(data, count); }
  void construct(T* /*place*/) {}
};

// For what must grow or be copied. Array(n) and resize(n) do not initialise.
template <class T>
using Array = std::vector<T, LazyAllocator<T>>;

// Of fixed size, and aligned to a cache line.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(Offset size) : size_(size) {
    const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    std::size_t space = bytes + kCacheLine;
    block_.reset(std::malloc(space));
    if (!block_) throw Failure("memory", {}, static_cast<double>(bytes));
    void* start = block_.get();
    data_ = static_cast<T*>(std::align(kCacheLine, bytes, start, space));
    prefer_huge_pages(data_, bytes);
  }

  T* data() const { return data_; }
  Offset size() const { return size_; }
  T& operator[](Offset i) const { return data_[i]; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  T* data_ = nullptr;
  Offset size_ = 0;
};

}  // namespace hk
