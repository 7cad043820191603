#include "deep/weights.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/random.hpp"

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

using Unused = std::map<std::string, const Tensor*>;

/// Points to a tensor of the right shape whose name the model does not have.
std::string rename_advice(const Architecture& architecture, const TensorSpec& wanted,
                          const Unused& unused) {
  for (const auto& [name, tensor] : unused) {
    if (tensor->shape == wanted.shape && find_named(architecture.tensors, name) == nullptr)
      return fmt::format(" (if that is its '{}', rename it)", shorten(tensor->name, 80));
  }
  return "";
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

std::string plain_name(std::string_view name) {
  std::vector<std::string> parts = split(name, '.');
  std::erase_if(parts, [](const std::string& part) {
    return part == "module" || part == "_orig_mod" || part.ends_with("_wrapped_module");
  });
  const auto root = std::find_if(parts.begin(), parts.end(), [](const std::string& part) {
    return part == "conv1" || part == "bn1" || part == "fc" || part == "linear" ||
           part == "features" || part == "classifier" || part == "hidden" ||
           (part.size() == 6 && part.starts_with("layer") && part != "layers");
  });
  if (root == parts.end()) return std::string(name);
  parts.erase(parts.begin(), root);
  if (parts[0] == "linear") parts[0] = "fc";
  std::replace(parts.begin(), parts.end(), std::string("shortcut"), std::string("downsample"));
  return join(parts, ".");
}

Weights from_tensors(const Architecture& architecture, const TensorFile& file,
                     const std::string& source) {
  const auto refuse = [&](const std::string& cause) {
    fail("{} is not a checkpoint of {}: {}; check --model, --width and --dataset", source,
         architecture.description, cause);
  };
  Unused unused;
  for (const Tensor& tensor : file.tensors) {
    if (tensor.name.ends_with("num_batches_tracked")) continue;
    if (const auto [first, added] = unused.emplace(plain_name(tensor.name), &tensor); !added) {
      refuse(fmt::format("it has '{}' twice, as '{}' and '{}'", shorten(first->first, 80),
                         shorten(first->second->name, 80), shorten(tensor.name, 80)));
    }
  }
  Weights weights;
  for (const TensorSpec& wanted : architecture.tensors) {
    const auto found = unused.extract(wanted.name);
    if (!found)
      refuse(fmt::format("it has no tensor '{}'{}", wanted.name,
                         rename_advice(architecture, wanted, unused)));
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
    refuse(fmt::format("it has an extra tensor '{}'", shorten(unused.begin()->second->name, 80)));
  weights.resize(architecture.value_count);
  return weights;
}

Weights read_weights(const Architecture& architecture, const std::filesystem::path& path) {
  return from_tensors(architecture, read_safetensors(path), path.string());
}

}  // namespace genbound::deep
