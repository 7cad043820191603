#pragma once

#include <cmath>

#include "deep/operations.hpp"

/// The arithmetic on single values that the CPU and CUDA backends share.
namespace genbound::deep {

/// SplitMix64's output function.
GENBOUND_ANYWHERE inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// 64 random bits that depend on nothing else, so every device and every resumed run draws alike.
/// The result also serves as the key of a new stream.
GENBOUND_ANYWHERE inline std::uint64_t draw(std::uint64_t key, std::uint64_t index) {
  return scramble(scramble(key) + (index + 1) * 0x9e3779b97f4a7c15U);
}

/// Pad by 4 with edge values, crop, and flip half the time.
struct Crop {
  int down = 0;
  int right = 0;
  bool flipped = false;

  GENBOUND_ANYWHERE int source_row(int row, int height) const { return inside(row + down, height); }
  GENBOUND_ANYWHERE int source_column(int column, int width) const {
    return inside((flipped ? width - 1 - column : column) + right, width);
  }
  GENBOUND_ANYWHERE static int inside(int i, int size) {
    return i < 0 ? 0 : i < size ? i : size - 1;
  }
};

GENBOUND_ANYWHERE inline Crop crop_of(const LoadBatch& op, int example) {
  if (!op.augment) return {};
  const std::uint64_t bits = draw(draw(op.key, op.cursor->step), example);
  const auto offset = [](std::uint64_t part) {
    return static_cast<int>(((part & 0xffffffU) * 9) >> 24U) - 4;
  };
  return {offset(bits), offset(bits >> 24U), (bits >> 63U) != 0};
}

GENBOUND_ANYWHERE inline float normalised_pixel(const LoadBatch& op, std::uint8_t pixel,
                                                int channel) {
  return (static_cast<float>(pixel) / 255 - op.mean[channel]) / op.deviation[channel];
}

GENBOUND_ANYWHERE inline float dropout_factor(const Dropout& op, std::size_t i) {
  const auto uniform = static_cast<float>(draw(draw(op.key, op.cursor->step), i) >> 40U) * 0x1p-24F;
  return uniform < op.rate ? 0 : 1 / (1 - op.rate);
}

/// The loss, margin and gradient of one example.
GENBOUND_ANYWHERE inline void score_example(const Loss& op, int example) {
  const std::size_t row = static_cast<std::size_t>(example) * op.classes;
  const std::size_t position = op.cursor->position + example;
  const int label = op.labels[op.order[position]];
  const float* logits = op.logits + row;
  float rival = -INFINITY;
  for (int k = 0; k < op.classes; ++k) {
    if (k != label && !(logits[k] <= rival)) rival = logits[k];
  }
  op.margins[position] = logits[label] - rival;

  const bool squared = op.kind == LossKind::mse;
  const auto classes = static_cast<float>(op.classes);
  const float largest = rival > logits[label] ? rival : logits[label];
  const auto term = [&](int k) {
    return squared ? logits[k] - (k == label ? 1.0F : 0.0F) : expf(logits[k] - largest);
  };
  float sum = 0;
  for (int k = 0; k < op.classes; ++k) sum += squared ? term(k) * term(k) : term(k);
  op.losses[position] = squared ? sum / classes : logf(sum) + (largest - logits[label]);
  if (op.d_logits == nullptr) return;
  for (int k = 0; k < op.classes; ++k) {
    const float slope =
        squared ? 2 * term(k) / classes : term(k) / sum - (k == label ? 1.0F : 0.0F);
    op.d_logits[row + k] = slope / static_cast<float>(op.count);
  }
}

inline constexpr double adam_beta1 = 0.9;
inline constexpr double adam_beta2 = 0.999;
inline constexpr float adam_epsilon = 1e-8F;

/// As torch.optim defines each.
GENBOUND_ANYWHERE inline void update_parameter(const Update& op, const StepSize& step,
                                               std::size_t i) {
  const float w = op.parameters[i];
  const bool decoupled = op.optimizer == Optimizer::adamw;
  const float g = op.gradients[i] + (decoupled ? 0 : op.weight_decay * w);
  if (op.optimizer == Optimizer::sgd) {
    op.first[i] = op.momentum * op.first[i] + g;
    op.parameters[i] = w - step.rate * op.first[i];
    return;
  }
  op.first[i] += static_cast<float>(1 - adam_beta1) * (g - op.first[i]);
  op.second[i] += static_cast<float>(1 - adam_beta2) * (g * g - op.second[i]);
  const float direction = op.first[i] * step.first_correction /
                          (sqrtf(op.second[i]) * step.second_correction + adam_epsilon);
  op.parameters[i] = w - step.rate * (direction + (decoupled ? op.weight_decay * w : 0));
}

GENBOUND_ANYWHERE inline void advance(const Advance& op) {
  ++op.cursor->step;
  ++op.cursor->batch;
  op.cursor->position += op.count;
}

/// Fills channel c's `moments` from the mean and biased variance of z, which `running` ignores:
/// y = scale·z + shift, in the order scale, shift, mean, 1/deviation, each for all channels.
GENBOUND_ANYWHERE inline void settle_moments(const ConvNorm& op, int c, float mean,
                                             float variance) {
  const float bias = op.bias != nullptr ? op.bias[c] : 0;
  if (op.statistics == Statistics::running) {
    mean = op.running_mean[c] - bias;
    variance = op.running_variance[c];
  } else if (op.statistics == Statistics::tracked) {
    const auto n = static_cast<float>(op.shape.out().pixels());
    const float unbiased = n > 1 ? variance * (n / (n - 1)) : variance;
    op.running_mean[c] += norm_momentum * (mean + bias - op.running_mean[c]);
    op.running_variance[c] += norm_momentum * (unbiased - op.running_variance[c]);
  }
  const int channels = op.shape.out_channels;
  const float inverse = 1 / sqrtf(variance + norm_epsilon);
  op.moments[c] = op.gamma[c] * inverse;
  op.moments[channels + c] = op.beta[c] - op.moments[c] * mean;
  op.moments[2 * channels + c] = mean;
  op.moments[3 * channels + c] = inverse;
}

/// NaN stays NaN, so that a diverged run cannot hide.
GENBOUND_ANYWHERE inline float rectified(float x) {
  return x < 0 ? 0 : x;
}

}  // namespace genbound::deep
