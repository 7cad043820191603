#include "deep/network.hpp"

#include <algorithm>
#include <utility>

namespace genbound::deep {

Network::Network(Backend& backend, Precision precision, const Architecture& architecture,
                 int capacity)
    : backend_(backend),
      precision_(precision),
      architecture_(architecture),
      capacity_(capacity),
      weights_(backend.array<float>(architecture.value_count)),
      gradients_(backend.array<float>(architecture.parameter_count)) {
  std::size_t largest = 1;
  for (const ConvLayer& layer : architecture.convolutions())
    largest = std::max(largest, layer.shape(capacity).out().size());
  for (int i = 0; i < 3; ++i)
    gradient_maps_.push_back(backend.allocate(largest * element_bytes(precision)));
}

Program Network::program(Pass pass) {
  next_buffer_ = 0;
  statistics_ = pass.statistics;
  gradient_ = nullptr;
  reversed_backward_.clear();

  LoadBatch& load = pass.load;
  load.flat = architecture_.body.empty();
  load.stored_channels = backend_.stored_channels(load.shape.channels);
  MapShape stored = load.shape;
  stored.channels = load.stored_channels;
  load.out = load.flat ? rows(architecture_.head.front().inputs) : map(stored);
  forward_ = {load};
  if (load.flat) {
    add_head(static_cast<float*>(load.out), nullptr, pass);
  } else {
    Map x{stored, load.out};
    for (const auto& layer : architecture_.body)
      x = std::visit([&](const auto& kind) { return add(kind, x); }, layer);
    float* features = rows(x.shape.channels);
    float* d_features = rows(x.shape.channels);
    forward_.emplace_back(AveragePool{x.shape, x.values, features});
    reversed_backward_.emplace_back(AveragePoolBackward{x.shape, d_features, gradient_});
    add_head(features, d_features, pass);
  }
  if (pass.backward)
    forward_.insert(forward_.end(), reversed_backward_.rbegin(), reversed_backward_.rend());
  return std::exchange(forward_, {});
}

Network::Map Network::add(const ConvLayer& layer, const Map& x) {
  const ConvNorm op = convolve(layer, x);
  void* dx = std::exchange(gradient_, spare_gradient(gradient_));
  differentiate(layer, op, gradient_, dx);
  return {op.shape.out(), op.y};
}

Network::Map Network::add(const ResidualBlock& block, const Map& x) {
  const ConvNorm first = convolve(block.first, x);
  void* dx = gradient_;
  void* d_middle = spare_gradient(dx);
  const void* shortcut = x.values;
  if (block.projection) {
    const ConvNorm projection = convolve(*block.projection, x);
    shortcut = projection.y;
    gradient_ = spare_gradient(dx, d_middle);
    differentiate(*block.projection, projection, gradient_, dx, true);
  }
  // With no projection dx is the output's own gradient map, in which the second layer leaves the
  // shortcut's share.
  differentiate(block.first, first, d_middle, dx, !block.projection);
  const ConvNorm second = convolve(block.second, {first.shape.out(), first.y}, shortcut);
  differentiate(block.second, second, gradient_, d_middle);
  return {second.shape.out(), second.y};
}

Network::Map Network::add(const MaxPoolLayer& /*layer*/, const Map& x) {
  MaxPool op{x.shape, x.values};
  op.y = map(op.out());
  forward_.emplace_back(op);
  void* dx = std::exchange(gradient_, spare_gradient(gradient_));
  reversed_backward_.emplace_back(MaxPoolBackward{op, gradient_, dx});
  return {op.out(), op.y};
}

void Network::add_head(float* x, float* dx, Pass& pass) {
  const int count = pass.load.shape.count;
  for (const DenseLayer& layer : architecture_.head) {
    if (&layer == &architecture_.head.back() && pass.dropout.rate > 0) {
      pass.dropout.size = static_cast<std::size_t>(count) * layer.inputs;
      pass.dropout.values = x;
      forward_.emplace_back(pass.dropout);
      pass.dropout.values = dx;
      reversed_backward_.emplace_back(pass.dropout);
    }
    const Dense op{count,
                   layer.inputs,
                   layer.outputs,
                   x,
                   weights_ + layer.weight,
                   weights_ + layer.bias,
                   layer.relu,
                   rows(layer.outputs)};
    float* dy = rows(layer.outputs);
    forward_.emplace_back(op);
    reversed_backward_.emplace_back(
        DenseBackward{op, dy, dx, gradients_ + layer.weight, gradients_ + layer.bias});
    x = op.y;
    dx = dy;
  }
  pass.loss.count = count;
  pass.loss.classes = architecture_.classes;
  pass.loss.logits = x;
  pass.loss.d_logits = pass.backward ? dx : nullptr;
  forward_.emplace_back(pass.loss);
}

ConvNorm Network::convolve(const ConvLayer& layer, const Map& x, const void* shortcut) {
  ConvShape shape = layer.shape(x.shape.count);
  shape.in = x.shape;
  const ConvNorm op{.shape = shape,
                    .x = x.values,
                    .filter = weights_ + layer.filter,
                    .bias = layer.bias ? weights_ + *layer.bias : nullptr,
                    .gamma = weights_ + layer.gamma,
                    .beta = weights_ + layer.beta,
                    .running_mean = weights_ + layer.running_mean,
                    .running_variance = weights_ + layer.running_variance,
                    .statistics = statistics_,
                    .shortcut = shortcut,
                    .relu = layer.relu,
                    .z = map(shape.out()),
                    .moments = static_cast<float*>(buffer(4 * sizeof(float) * layer.out_channels)),
                    .y = map(shape.out())};
  forward_.emplace_back(op);
  return op;
}

void Network::differentiate(const ConvLayer& layer, const ConvNorm& forward, void* dy, void* dx,
                            bool adds) {
  reversed_backward_.emplace_back(ConvNormBackward{forward, dy, dx, adds, gradients_ + layer.filter,
                                                   gradients_ + layer.gamma,
                                                   gradients_ + layer.beta});
}

void* Network::spare_gradient(const void* a, const void* b) const {
  return *std::find_if(gradient_maps_.begin(), gradient_maps_.end(),
                       [&](const void* candidate) { return candidate != a && candidate != b; });
}

void* Network::buffer(std::size_t bytes) {
  if (next_buffer_ == buffers_.size()) buffers_.push_back(backend_.allocate(bytes));
  return buffers_[next_buffer_++];
}

void* Network::map(const MapShape& shape) {
  return buffer(shape.size() / shape.count * capacity_ * element_bytes(precision_));
}

float* Network::rows(int width) {
  return static_cast<float*>(buffer(capacity_ * width * sizeof(float)));
}

}  // namespace genbound::deep
