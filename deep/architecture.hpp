#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "deep/data/image_set.hpp"
#include "deep/operations.hpp"

namespace genbound::deep {

/// One entry of a checkpoint, in PyTorch's layout, and its place among a network's Weights.
struct TensorSpec {
  enum class Role { filter, weight, bias, gamma, beta, running_mean, running_variance };
  std::string name;
  Role role;
  std::vector<std::int64_t> shape;
  std::size_t offset;
  /// Of the layer, for a weight's or a bias's initial range.
  std::size_t fan_in;

  std::size_t size() const;
};

/// A convolution with its batch norm. The sizes are the input's; the rest are offsets in Weights.
struct ConvLayer {
  int height, width, in_channels, out_channels, kernel, stride;
  bool relu;
  std::size_t filter;
  std::optional<std::size_t> bias;
  std::size_t gamma, beta, running_mean, running_variance;

  ConvShape shape(int count) const {
    return {{count, height, width, in_channels}, in_channels, out_channels, kernel, stride};
  }
};

/// relu(second(first(x)) + shortcut(x)): the second layer's ReLU comes after the sum.
struct ResidualBlock {
  ConvLayer first;
  ConvLayer second;
  /// Without one, the shortcut is x.
  std::optional<ConvLayer> projection;
};

/// Over 2×2 windows, an odd size ending in a half window.
struct MaxPoolLayer {};

struct DenseLayer {
  int inputs, outputs;
  bool relu;
  std::size_t weight, bias;
};

/// The body, a global average pool, and the head, with dropout before its last layer. Without a
/// body, the head reads the image in CHW order.
struct Architecture {
  /// "resnet20 (width 1, 10 classes)", for messages.
  std::string description;
  ImageShape image;
  int classes;
  std::vector<std::variant<ConvLayer, ResidualBlock, MaxPoolLayer>> body;
  std::vector<DenseLayer> head;

  /// In the order of PyTorch's state_dict.
  std::vector<TensorSpec> tensors;
  /// Weights hold the parameters, with no gaps, and then the running statistics.
  std::size_t parameter_count = 0;
  std::size_t value_count = 0;

  /// All of them, projections included.
  std::vector<ConvLayer> convolutions() const;
  /// Of one image's forward pass.
  double multiply_adds() const;
};

using Weights = std::vector<float>;

/// Throws InputError unless this names a model: resnet20, vgg16, mlp:256,256 and so on.
void check_model_name(const std::string& model);

/// `width` multiplies the channels of every convolution, to the nearest multiple of 8.
Architecture make_architecture(const std::string& model, double width, ImageShape image,
                               int classes);

}  // namespace genbound::deep
