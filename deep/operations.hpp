#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#ifdef __CUDACC__
#define GENBOUND_ANYWHERE __host__ __device__
#else
#define GENBOUND_ANYWHERE
#endif

/// All that a backend must compute; deep/reference.cpp is each operation in plain loops.
///
/// Every pointer is to the device's memory. A `void*` is a map of activations or their gradients:
/// NHWC, in the backend's precision. All else is fp32, in PyTorch's layout.
namespace genbound::deep {

/// What changes from one step to the next. It lives on the device, so a step needs no host.
struct Cursor {
  /// Steps since training began: the counter of the random draws.
  std::uint32_t step;
  /// Batches, and examples, since this pass over the data began.
  std::uint32_t batch;
  std::uint32_t position;
};

struct MapShape {
  int count;
  int height;
  int width;
  int channels;

  GENBOUND_ANYWHERE std::size_t pixels() const {
    return static_cast<std::size_t>(count) * height * width;
  }
  GENBOUND_ANYWHERE std::size_t size() const { return pixels() * channels; }
};

/// out[i] = (pixel/255 − mean)/deviation, for the image order[position + i].
struct LoadBatch {
  MapShape shape;
  /// NHWC bytes, of one or three channels.
  const std::uint8_t* images;
  const std::int32_t* order;
  const Cursor* cursor;
  float mean[3];       // NOLINT(modernize-avoid-c-arrays): kernels index it
  float deviation[3];  // NOLINT(modernize-avoid-c-arrays)
  bool augment;
  std::uint64_t key;
  /// Whether `out` is fp32 and NCHW, as a dense layer takes it.
  bool flat;
  /// Of `out`, unless it is flat. Those past the image's own are zero.
  int stored_channels;
  void* out;
};

/// A cross-correlation with a 1×1 or 3×3 kernel, padded with kernel/2 zeros.
struct ConvShape {
  MapShape in;
  /// The filter reads this many of the input's channels; the others are padding.
  int filter_channels;
  /// A multiple of 8.
  int out_channels;
  int kernel;
  int stride;

  GENBOUND_ANYWHERE MapShape out() const {
    return {in.count, (in.height - 1) / stride + 1, (in.width - 1) / stride + 1, out_channels};
  }
  GENBOUND_ANYWHERE std::size_t filter_size() const {
    return static_cast<std::size_t>(out_channels) * filter_channels * kernel * kernel;
  }
};

inline constexpr float norm_epsilon = 1e-5F;
inline constexpr float norm_momentum = 0.1F;

/// What batch norm divides by. Only `tracked`, which is the batch's too, moves the running ones.
enum class Statistics { running, batch, tracked };

/// y = relu(norm(x ⋆ filter + bias) + shortcut). It is one operation so that backends can fuse it.
struct ConvNorm {
  ConvShape shape;
  const void* x;
  /// OIHW.
  const float* filter;
  /// May be null. A batch's mean cancels it, so it has no gradient.
  const float* bias;
  const float* gamma;
  const float* beta;
  float* running_mean;
  float* running_variance;
  Statistics statistics;
  /// May be null.
  const void* shortcut;
  bool relu;
  /// Room for the backend to keep x ⋆ filter, and four floats a channel, for the backward pass.
  void* z;
  float* moments;
  void* y;
};

/// Follows a forward pass with the batch's statistics, in the same program, and may overwrite z.
struct ConvNormBackward {
  ConvNorm forward;
  /// It may be left passed through the ReLU; with a shortcut it is, being then its gradient.
  void* dy;
  /// Null for the first layer. It is never `dy`.
  void* dx;
  bool adds_to_dx;
  /// They are whole by the next Update, or the program's end.
  float* d_filter;
  float* d_gamma;
  float* d_beta;
};

/// Over 2×2 windows. An odd size ends in a half window.
struct MaxPool {
  MapShape in;
  const void* x;
  void* y;

  GENBOUND_ANYWHERE MapShape out() const {
    return {in.count, (in.height + 1) / 2, (in.width + 1) / 2, in.channels};
  }
};

/// The first of equal maxima takes the gradient.
struct MaxPoolBackward {
  MaxPool forward;
  const void* dy;
  void* dx;
};

/// Over the whole map.
struct AveragePool {
  MapShape in;
  const void* x;
  float* y;
};

struct AveragePoolBackward {
  MapShape in;
  const float* dy;
  void* dx;
};

/// In place. On the gradient, it is its own backward pass.
struct Dropout {
  std::size_t size;
  float rate;
  std::uint64_t key;
  const Cursor* cursor;
  float* values;
};

/// y = relu(x·weightᵀ + bias).
struct Dense {
  int count;
  int inputs;
  int outputs;
  const float* x;
  const float* weight;
  const float* bias;
  bool relu;
  float* y;
};

struct DenseBackward {
  Dense forward;
  /// May be overwritten.
  float* dy;
  /// Null for the first layer.
  float* dx;
  float* d_weight;
  float* d_bias;
};

/// `mse` is the mean over classes of (logit − one-hot label)².
enum class LossKind { cross_entropy, mse };

/// For the example at position + i, whose label is labels[order[position + i]].
struct Loss {
  LossKind kind;
  int count;
  int classes;
  const float* logits;
  const std::int32_t* labels;
  const std::int32_t* order;
  const Cursor* cursor;
  /// By position. A margin is the label's logit less the largest other.
  float* losses;
  float* margins;
  /// Of the batch's mean loss. May be null.
  float* d_logits;
};

enum class Optimizer { sgd, adam, adamw };

struct StepSize {
  float rate;
  /// Adam's 1/(1 − β₁ᵗ) and 1/√(1 − β₂ᵗ).
  float first_correction;
  float second_correction;
};

/// One step of size steps[cursor->batch].
struct Update {
  Optimizer optimizer;
  std::size_t size;
  float momentum;
  float weight_decay;
  const StepSize* steps;
  const Cursor* cursor;
  const float* gradients;
  float* parameters;
  /// SGD's velocity, or Adam's first moment; and Adam's second.
  float* first;
  float* second;
};

/// Moves the cursor past a batch of `count`.
struct Advance {
  int count;
  Cursor* cursor;
};

using Operation =
    std::variant<LoadBatch, ConvNorm, ConvNormBackward, MaxPool, MaxPoolBackward, AveragePool,
                 AveragePoolBackward, Dropout, Dense, DenseBackward, Loss, Update, Advance>;

/// No convolution follows an Update in one program, so a backend may rearrange all the filters at
/// the start of each run.
using Program = std::vector<Operation>;

}  // namespace genbound::deep
