#pragma once

#include "deep/architecture.hpp"
#include "deep/backend.hpp"

namespace genbound::deep {

/// An architecture on a device: its memory, and the programs that run it on a batch.
class Network {
 public:
  /// All programs share one set of buffers, each sized for `capacity` images.
  Network(Backend& backend, Precision precision, const Architecture& architecture, int capacity);

  /// From loading a batch to its loss. The network fills in what concerns its own buffers.
  struct Pass {
    LoadBatch load;
    Statistics statistics;
    Dropout dropout;
    Loss loss;
    bool backward;
  };
  Program program(Pass pass);

  /// Laid out as Weights, and as their parameters.
  float* weights() const { return weights_; }
  float* gradients() const { return gradients_; }

 private:
  /// Each program asks for the same buffers in the same order; the first one allocates them.
  void* buffer(std::size_t bytes);
  void* map(const MapShape& shape);
  float* rows(int width);

  struct Map {
    MapShape shape;
    const void* values;
  };
  ConvNorm convolve(const ConvLayer& layer, const Map& x, const void* shortcut = nullptr);
  void differentiate(const ConvLayer& layer, const ConvNorm& forward, void* dy, void* dx,
                     bool adds = false);

  /// Each adds a layer's forward operations and, in reverse, its backward ones. The gradient of its
  /// input is `gradient_`, which it leaves as that of its output.
  Map add(const ConvLayer& layer, const Map& x);
  Map add(const ResidualBlock& block, const Map& x);
  Map add(const MaxPoolLayer& layer, const Map& x);
  void add_head(float* x, float* dx, Pass& pass);
  /// One of the three gradient maps that is neither of these.
  void* spare_gradient(const void* a, const void* b = nullptr) const;

  Backend& backend_;
  Precision precision_;
  const Architecture& architecture_;
  std::size_t capacity_;
  float* weights_;
  float* gradients_;
  std::vector<void*> gradient_maps_;
  std::vector<void*> buffers_;

  std::size_t next_buffer_ = 0;
  Statistics statistics_ = Statistics::running;
  void* gradient_ = nullptr;
  Program forward_;
  Program reversed_backward_;
};

}  // namespace genbound::deep
