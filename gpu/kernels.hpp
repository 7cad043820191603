#pragma once

#include "gpu/queue.hpp"

/// The host's side of each kernel. Every function only queues work.
namespace genbound::gpu {

// layers.cu

void launch(Queue queue, const LoadBatch& op);
void launch(Queue queue, const MaxPool& op);
void launch(Queue queue, const MaxPoolBackward& op);
void launch(Queue queue, const AveragePool& op);
void launch(Queue queue, const AveragePoolBackward& op);
void launch(Queue queue, const Dropout& op);
void launch(Queue queue, const Loss& op);
void launch(Queue queue, const Update& op);
void launch(Queue queue, const Advance& op);
/// All of a dense layer but its matrix products, which come before the first and after the second.
void add_bias(Queue queue, const Dense& op);
void mask_and_sum(Queue queue, const DenseBackward& op);

// norm.cu

/// Room for the blocks of one kernel to add up two sums for each channel.
struct Totals {
  float* partials;
  /// Zero between kernels.
  unsigned* arrivals;
};
std::size_t most_partials(const MapShape& shape);
std::size_t most_arrivals(const MapShape& shape);

/// z → moments.
void take_moments(Queue queue, const ConvNorm& op, Totals totals);
/// z, moments → y.
void normalise(Queue queue, const ConvNorm& op);
/// Passes dy through the ReLU, in place; then dy, z → d_gamma, d_beta.
void take_norm_gradients(Queue queue, const ConvNormBackward& op, Totals totals);
/// Replaces z with its gradient.
void normalise_backward(Queue queue, const ConvNormBackward& op);

// plain_convolution.cu

/// x → z.
void convolve_plainly(Queue queue, const ConvNorm& op);
/// With its gradient in z: → dx, d_filter.
void convolve_plainly(Queue queue, const ConvNormBackward& op);

// filters.cu

/// A filter or its gradient, in PyTorch's layout and as a convolution wants it.
struct FilterCopy {
  enum class Layout { ohwi, forward_fragments, backward_fragments } layout;
  ConvShape shape;
  float* oihw;
  /// In the queue's precision, padding channels included.
  void* other;
  /// How many of the tiled kernel's partial gradients `other` holds.
  int parts;

  GENBOUND_ANYWHERE std::size_t size() const {
    return static_cast<std::size_t>(shape.out_channels) * shape.in.channels * shape.kernel *
           shape.kernel;
  }
};

/// In the device's memory, so that one launch serves all layers.
struct FilterCopies {
  const FilterCopy* copies;
  int count;
  std::size_t largest;
};
void pack_filters(Queue queue, const FilterCopies& filters);
void collect_gradients(Queue queue, const FilterCopies& gradients);

// tiled_forward.cu, tiled_backward.cu

/// How many blocks the tiled kernels use for this shape; 0 if they do not cover it.
int tiles_of(const ConvShape& shape);
/// Lets them have their shared memory on the current device. False if this build has them only for
/// sm_75, where they are empty.
bool prepare_tiled_kernels();

/// x → z, moments.
struct TiledForward {
  ConvNorm op;
  const void* fragments;
  Totals totals;
  /// Whether x is still to be made from `producer`'s z, as `normalise` would.
  bool normalises;
  ConvNorm producer;
};
void launch(Queue queue, const TiledForward& job);

/// After `take_norm_gradients`: → dx, and each tile's part of d_filter.
struct TiledBackward {
  ConvNormBackward op;
  const void* fragments;
  void* parts;
  Totals totals;
  /// Whether to do `take_norm_gradients` for `producer`, whose y is x and whose dy is dx.
  bool serves_producer;
  ConvNormBackward producer;
};
void launch(Queue queue, const TiledBackward& job);

}  // namespace genbound::gpu
