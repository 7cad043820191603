#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace genbound::deep::cpu {

/// a·b, as an index or a size.
constexpr std::size_t times(std::size_t a, std::size_t b) {
  return a * b;
}

/// How many parts of this size cover the whole.
template <class T>
constexpr T parts_of(T whole, T part) {
  return (whole + part - 1) / part;
}

/// Zeroed bytes that start on a cache line. Pages that are never touched cost nothing.
class Block {
 public:
  Block() = default;
  explicit Block(std::size_t bytes);

  std::byte* data() const { return start_; }
  /// Makes it at least this large, and may lose the contents.
  void reserve(std::size_t bytes) {
    if (bytes > bytes_) *this = Block(bytes);
  }

 private:
  std::unique_ptr<void, void (*)(void*)> owned_{nullptr, std::free};
  std::byte* start_ = nullptr;
  std::size_t bytes_ = 0;
};

/// Where an array lies in scratch memory that does not exist yet.
template <class T>
struct Place {
  std::size_t offset = 0;
  T* in(std::byte* memory) const { return reinterpret_cast<T*>(memory + offset); }
};

/// Lays arrays end to end, each on its own cache lines.
struct Layout {
  std::size_t bytes = 0;

  template <class T>
  Place<T> add(std::size_t count) {
    const Place<T> place{bytes};
    bytes += parts_of<std::size_t>(count * sizeof(T), 64) * 64;
    return place;
  }
};

}  // namespace genbound::deep::cpu
