#include "deep/architecture.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/parameters.hpp"
#include "base/text.hpp"

namespace genbound::deep {
namespace {

using Role = TensorSpec::Role;

/// What a model's name says. Each stage has twice the channels of the last, up to 512.
struct Blueprint {
  enum class Family { resnet, vgg, mlp } family;
  int first_channels;
  /// A ResNet's blocks or a VGG's convolutions in each stage; an MLP's widths.
  std::vector<int> sizes;
};

Blueprint blueprint_of(const std::string& model) {
  using Family = Blueprint::Family;
  static const std::map<std::string, Blueprint> named = {
      {"resnet18", {Family::resnet, 64, {2, 2, 2, 2}}},
      {"resnet34", {Family::resnet, 64, {3, 4, 6, 3}}},
      {"vgg11", {Family::vgg, 64, {1, 1, 2, 2, 2}}},
      {"vgg13", {Family::vgg, 64, {2, 2, 2, 2, 2}}},
      {"vgg16", {Family::vgg, 64, {2, 2, 3, 3, 3}}},
      {"vgg19", {Family::vgg, 64, {2, 2, 4, 4, 4}}}};
  if (named.contains(model)) return named.at(model);
  const auto whole = [](std::string_view text, double lo, double hi) {
    const auto number = parse_number(trim(text));
    return number && Domain::counts(lo, hi).contains(*number) ? static_cast<int>(*number) : 0;
  };
  if (model.starts_with("resnet")) {
    const int depth = whole(model.substr(6), 8, 1202);
    if (depth % 6 == 2) return {Family::resnet, 16, std::vector<int>(3, depth / 6)};
  }
  if (model.starts_with("mlp:")) {
    Blueprint design{Family::mlp, 0, {}};
    for (const std::string& part : split(model.substr(4), ','))
      design.sizes.push_back(whole(part, 1, 65536));
    if (design.sizes.size() <= 100 && std::count(design.sizes.begin(), design.sizes.end(), 0) == 0)
      return design;
  }
  fail(
      "unknown model '{}'; the models are resnet8, resnet14, resnet20 and any depth 6k+2 up to "
      "1202, resnet18, "
      "resnet34, vgg11, vgg13, vgg16, vgg19, and mlp:256,256 with up to 100 widths from 1 to 65536",
      shorten(model, 60));
}

/// Adds layers, and follows the size of the map that they leave.
class Builder {
 public:
  /// The running statistics start at `statistics_start`.
  Builder(ImageShape image, int classes, double width, std::size_t statistics_start)
      : map_(image), width_(width) {
    built_.image = image;
    built_.classes = classes;
    built_.value_count = statistics_start;
  }

  Architecture build(const Blueprint& design) {
    switch (design.family) {
      case Blueprint::Family::resnet: add_resnet(design); break;
      case Blueprint::Family::vgg: add_vgg(design); break;
      case Blueprint::Family::mlp: add_mlp(design); break;
    }
    return std::move(built_);
  }

 private:
  void add_resnet(const Blueprint& design) {
    built_.body.emplace_back(convolution("conv1", "bn1", map_, channels_of(design, 0), 3, 1));
    for (std::size_t stage = 0; stage < design.sizes.size(); ++stage) {
      for (int b = 0; b < design.sizes[stage]; ++b) {
        add_block(fmt::format("layer{}.{}.", stage + 1, b), channels_of(design, stage),
                  stage > 0 && b == 0 ? 2 : 1);
      }
    }
    add_dense("fc", map_.channels, built_.classes, false);
  }

  void add_block(const std::string& name, int channels, int stride) {
    const ImageShape input = map_;
    ResidualBlock block{convolution(name + "conv1", name + "bn1", input, channels, 3, stride),
                        convolution(name + "conv2", name + "bn2", map_, channels, 3, 1)};
    if (stride != 1 || input.channels != channels) {
      block.projection =
          convolution(name + "downsample.0", name + "downsample.1", input, channels, 1, stride);
      block.projection->relu = false;
    }
    built_.body.emplace_back(block);
  }

  /// The names count the modules of a torch.nn.Sequential, in which ReLU is one.
  void add_vgg(const Blueprint& design) {
    int module = 0;
    for (std::size_t stage = 0; stage < design.sizes.size(); ++stage, ++module) {
      for (int i = 0; i < design.sizes[stage]; ++i, module += 3) {
        built_.body.emplace_back(convolution(fmt::format("features.{}", module),
                                             fmt::format("features.{}", module + 1), map_,
                                             channels_of(design, stage), 3, 1, true));
      }
      built_.body.emplace_back(MaxPoolLayer{});
      map_ = {(map_.height + 1) / 2, (map_.width + 1) / 2, map_.channels};
    }
    add_dense("classifier", map_.channels, built_.classes, false);
  }

  void add_mlp(const Blueprint& design) {
    auto inputs = static_cast<int>(map_.size());
    for (const int outputs : design.sizes) {
      add_dense(fmt::format("hidden.{}", built_.head.size()), inputs, outputs, true);
      inputs = outputs;
    }
    add_dense("fc", inputs, built_.classes, false);
  }

  int channels_of(const Blueprint& design, std::size_t stage) const {
    const double wanted = width_ * std::min(design.first_channels << stage, 512);
    return 8 * std::max(1, static_cast<int>(std::lround(wanted / 8)));
  }

  ConvLayer convolution(const std::string& name, const std::string& norm, ImageShape in,
                        int channels, int kernel, int stride, bool has_bias = false) {
    const std::size_t fan_in = static_cast<std::size_t>(in.channels) * kernel * kernel;
    ConvLayer layer{in.height, in.width, in.channels, channels, kernel, stride, true};
    layer.filter =
        tensor(name + ".weight", Role::filter, {channels, in.channels, kernel, kernel}, fan_in);
    if (has_bias) layer.bias = tensor(name + ".bias", Role::bias, {channels}, fan_in);
    layer.gamma = tensor(norm + ".weight", Role::gamma, {channels});
    layer.beta = tensor(norm + ".bias", Role::beta, {channels});
    layer.running_mean = tensor(norm + ".running_mean", Role::running_mean, {channels});
    layer.running_variance = tensor(norm + ".running_var", Role::running_variance, {channels});
    map_ = {(in.height - 1) / stride + 1, (in.width - 1) / stride + 1, channels};
    return layer;
  }

  void add_dense(const std::string& name, int inputs, int outputs, bool relu) {
    built_.head.push_back({inputs, outputs, relu,
                           tensor(name + ".weight", Role::weight, {outputs, inputs}, inputs),
                           tensor(name + ".bias", Role::bias, {outputs}, inputs)});
  }

  std::size_t tensor(std::string name, Role role, std::vector<std::int64_t> shape,
                     std::size_t fan_in = 0) {
    std::size_t& end = role < Role::running_mean ? built_.parameter_count : built_.value_count;
    built_.tensors.push_back({std::move(name), role, std::move(shape), end, fan_in});
    end += built_.tensors.back().size();
    return built_.tensors.back().offset;
  }

  Architecture built_;
  ImageShape map_;
  double width_;
};

}  // namespace

std::size_t TensorSpec::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

std::vector<ConvLayer> Architecture::convolutions() const {
  std::vector<ConvLayer> all;
  for (const auto& layer : body) {
    if (const auto* single = std::get_if<ConvLayer>(&layer)) all.push_back(*single);
    if (const auto* block = std::get_if<ResidualBlock>(&layer)) {
      all.insert(all.end(), {block->first, block->second});
      if (block->projection) all.push_back(*block->projection);
    }
  }
  return all;
}

double Architecture::multiply_adds() const {
  double total = 0;
  for (const ConvLayer& layer : convolutions()) {
    const ConvShape shape = layer.shape(1);
    total += static_cast<double>(shape.out().pixels() * shape.filter_size());
  }
  for (const DenseLayer& layer : head) total += static_cast<double>(layer.inputs) * layer.outputs;
  return total;
}

void check_model_name(const std::string& model) {
  blueprint_of(model);
}

Architecture make_architecture(const std::string& model, double width, ImageShape image,
                               int classes) {
  const Blueprint design = blueprint_of(model);
  const std::size_t parameters = Builder(image, classes, width, 0).build(design).parameter_count;
  Architecture architecture = Builder(image, classes, width, parameters).build(design);
  architecture.description = fmt::format("{} (width {}, {}, {} classes)", model, brief(width),
                                         counted(image.channels, "input channel"), classes);
  return architecture;
}

}  // namespace genbound::deep
