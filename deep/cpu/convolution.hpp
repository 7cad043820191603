#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "deep/backend.hpp"
#include "deep/cpu/memory.hpp"

namespace genbound::deep::cpu {

/// The most slabs that a batch is cut into, and so the most threads that one layer can use.
inline constexpr int max_slabs = 16;

/// `filter_only` is the backward pass of a first layer, whose input needs no gradient.
enum class Pass { forward, backward, filter_only };

/// A few consecutive images, and the memory to work on them.
struct Chunk {
  int images;
  /// Whether it begins, and ends, its slab. A slab's chunks come in order, with one slot.
  bool first;
  bool last;
  int slot;
  /// Of all threads, and of this slot.
  std::byte* shared;
  std::byte* local;
  /// The parts of maps that the next chunk will use.
  std::array<std::span<const std::byte>, 4> next{};
};

/// Fetches the next chunk's maps in equal parts, so that memory is read while products are made.
class Lookahead {
 public:
  Lookahead(const Chunk& chunk, int parts) : left_(chunk.next) {
    for (std::size_t i = 0; i < left_.size(); ++i)
      part_[i] = parts_of(left_[i].size(), times(parts, 64)) * 64;
  }

  void fetch_part() {
    for (std::size_t i = 0; i < left_.size(); ++i) {
      const std::size_t bytes = std::min(part_[i], left_[i].size());
      for (std::size_t at = 0; at < bytes; at += 64) __builtin_prefetch(&left_[i][at], 0, 2);
      left_[i] = left_[i].subspan(bytes);
    }
  }

 private:
  decltype(Chunk::next) left_;
  std::array<std::size_t, 4> part_;
};

struct Gradients {
  void* dz;
  void* dx;
  bool adds_to_dx;
  /// After a slab's last chunk, this holds the slab's share of the filter's gradient.
  float* partial;
};

/// One way to compute one pass of a convolution, a chunk at a time on one thread.
class Convolution {
 public:
  struct Needs {
    /// Of every chunk but the batch's last. It depends on the shape alone.
    int images = 1;
    std::size_t partial_size = 0;
    /// A caller may add its own arrays to these.
    Layout shared;
    Layout local;
  };

  virtual ~Convolution() = default;
  const Needs& needs() const { return needs_; }

  /// Rearranges the filter into the shared memory, before the first chunk.
  virtual void pack(const float* filter, std::byte* shared) const = 0;
  virtual void forward(const Chunk& chunk, const void* x, void* z) const = 0;
  virtual void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const = 0;
  /// Rearranges the sum of the partial gradients to OIHW.
  virtual void unpack(float* sum, float* d_filter, std::byte* shared) const = 0;

 protected:
  Needs needs_;
};

/// Whether the processor multiplies bf16 itself.
bool has_native_bf16();
/// Whether it has Intel's matrix unit, which only oneDNN uses.
bool has_matrix_unit();
std::string library_version();

/// By oneDNN. Null if it has no kernel for this.
std::unique_ptr<Convolution> library_convolution(const ConvShape& shape, Pass pass,
                                                 Precision precision);
/// For 3×3, stride 1, and channels in multiples of 8.
std::unique_ptr<Convolution> winograd_convolution(const ConvShape& shape, Pass pass,
                                                  Precision precision);
/// For fp32. `Pass::backward` needs channels in multiples of 8.
std::unique_ptr<Convolution> unfolded_convolution(const ConvShape& shape, Pass pass);

std::unique_ptr<Convolution> choose_convolution(const ConvShape& shape, Pass pass,
                                                const BackendOptions& options);

inline std::size_t image_size(const MapShape& shape) {
  return times(shape.height, shape.width) * shape.channels;
}

/// The fewest images that make `wanted` rows of a matrix product, at `each` rows an image.
inline int images_for(const ConvShape& shape, int wanted, int each) {
  return std::min(parts_of(wanted, each), shape.in.count);
}

}  // namespace genbound::deep::cpu
