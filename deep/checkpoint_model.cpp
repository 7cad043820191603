#include "deep/checkpoint_model.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/weights.hpp"

namespace genbound::deep {
namespace {

const Tensor* find_tensor(const TensorFile& file, const std::string& name) {
  const auto found = std::find_if(file.tensors.begin(), file.tensors.end(), [&](const Tensor& t) {
    return plain_name(t.name) == name && !t.shape.empty();
  });
  return found == file.tensors.end() ? nullptr : &*found;
}

std::string suggested_model(const TensorFile& file) {
  const auto filters = std::count_if(file.tensors.begin(), file.tensors.end(), [](const Tensor& t) {
    return t.shape.size() == 4 && t.shape[3] > 1;
  });
  // A depth counts the dense layers too, and the original VGGs had three.
  if (find_tensor(file, "features.0.weight") != nullptr) return fmt::format("vgg{}", filters + 3);
  if (find_tensor(file, "conv1.weight") != nullptr) return fmt::format("resnet{}", filters + 1);
  std::vector<std::string> units;
  while (const Tensor* layer = find_tensor(file, fmt::format("hidden.{}.weight", units.size())))
    units.push_back(std::to_string(layer->shape[0]));
  return fmt::format("mlp:{}", join(units, ","));
}

std::set<std::int64_t> channel_counts(const std::string& model, double width) {
  std::set<std::int64_t> counts;
  for (const ConvLayer& layer : make_architecture(model, width, {32, 32, 3}, 10).convolutions())
    counts.insert(layer.out_channels);
  return counts;
}

}  // namespace

std::string model_of(const TensorFile& file, const std::string& source) {
  std::string model = suggested_model(file);
  try {
    check_model_name(model);
  } catch (const InputError&) {
    fail(
        "{}: its tensors are not those of a ResNet, VGG or MLP that genbound has. docs/measures.md "
        "lists their names; with --model, the message says which tensor differs",
        source);
  }
  return model;
}

double width_of(const TensorFile& file, const std::string& model) {
  std::set<std::int64_t> found;
  for (const Tensor& tensor : file.tensors) {
    if (tensor.shape.size() == 4 && !tensor.values.empty()) found.insert(tensor.shape[0]);
  }
  const std::set<std::int64_t> usual = channel_counts(model, 1);
  if (found.empty() || usual.empty()) return 1;
  const auto width_for = [&](std::int64_t widest) {
    return static_cast<double>(widest) / static_cast<double>(*usual.rbegin());
  };
  // Where a narrower stage lies midway between multiples of 8, the true width may be just under.
  const double width = width_for(*found.rbegin());
  const double under = width_for(std::max<std::int64_t>(*found.rbegin() - 2, 1));
  return channel_counts(model, width) != found && channel_counts(model, under) == found ? under
                                                                                        : width;
}

}  // namespace genbound::deep
