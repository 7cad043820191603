#include "deep/weights.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "deep/random.hpp"
#include "io/error.hpp"
#include "io/machine.hpp"
#include "io/text.hpp"

namespace genbound::deep {
namespace {

using Role = TensorSpec::Role;

double initial_value(const TensorSpec& tensor, Random& random) {
  switch (tensor.role) {
    case Role::filter:
      return random.normal() * std::sqrt(2 / static_cast<double>(tensor.shape[0] * tensor.shape[2] *
                                                                 tensor.shape[3]));
    case Role::weight:
    case Role::bias:
      return (2 * random.uniform() - 1) / std::sqrt(static_cast<double>(tensor.fan_in));
    case Role::gamma:
    case Role::running_variance: return 1;
    default: return 0;
  }
}

}  // namespace

Weights initial_weights(const Architecture& architecture, std::uint64_t seed) {
  require_memory(4 * static_cast<double>(architecture.value_count), architecture.description);
  Weights weights(architecture.value_count);
  for (std::uint64_t stream = 0; const TensorSpec& tensor : architecture.tensors) {
    Random random(seed, Purpose::weights, stream++);
    std::generate_n(&weights[tensor.offset], tensor.size(),
                    [&] { return static_cast<float>(initial_value(tensor, random)); });
  }
  return weights;
}

TensorFile to_tensors(const Architecture& architecture, const Weights& weights) {
  TensorFile file{.metadata = {{"format", "pt"}}};
  for (const TensorSpec& tensor : architecture.tensors) {
    const float* first = &weights[tensor.offset];
    file.tensors.push_back({tensor.name, tensor.shape, {first, first + tensor.size()}});
  }
  return file;
}

std::string_view plain_name(std::string_view name) {
  for (const std::string_view wrapper : {"module.", "_orig_mod.", "model."}) {
    if (name.starts_with(wrapper)) return plain_name(name.substr(wrapper.size()));
  }
  return name;
}

Weights from_tensors(const Architecture& architecture, const TensorFile& file,
                     const std::string& source) {
  const auto refuse = [&](const std::string& cause) {
    fail("{} is not a checkpoint of {}: {}; check --model, --width and --dataset", source,
         architecture.description, cause);
  };
  std::map<std::string_view, const Tensor*> unused;
  for (const Tensor& tensor : file.tensors) {
    if (tensor.name.ends_with("num_batches_tracked")) continue;
    if (!unused.emplace(plain_name(tensor.name), &tensor).second)
      refuse(fmt::format("it has '{}' twice", shorten(plain_name(tensor.name), 80)));
  }
  Weights weights;
  for (const TensorSpec& wanted : architecture.tensors) {
    const auto found = unused.extract(wanted.name);
    if (!found) refuse(fmt::format("it has no tensor '{}'", wanted.name));
    const Tensor& tensor = *found.mapped();
    if (tensor.shape != wanted.shape) {
      refuse(fmt::format("'{}' has shape [{}], not [{}]", wanted.name,
                         fmt::join(tensor.shape, ", "), fmt::join(wanted.shape, ", ")));
    }
    // Only now, since the model may have been read from shapes that hold nothing.
    weights.resize(std::max(weights.size(), wanted.offset + wanted.size()));
    for (std::size_t i = 0; const float value : tensor.values) {
      if (!std::isfinite(value) || (wanted.role == Role::running_variance && value < 0)) {
        fail("{}: element {} of '{}' is {}; the training that wrote it may have diverged", source,
             i, wanted.name, value);
      }
      weights[wanted.offset + i++] = value;
    }
  }
  if (!unused.empty())
    refuse(fmt::format("it has an extra tensor '{}'", shorten(unused.begin()->first, 80)));
  weights.resize(architecture.value_count);
  return weights;
}

Weights read_weights(const Architecture& architecture, const std::filesystem::path& path) {
  return from_tensors(architecture, read_safetensors(path), path.string());
}

}  // namespace genbound::deep
