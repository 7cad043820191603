#include "deep/measures/path_norm.hpp"

#include <algorithm>
#include <numeric>

#include "base/threads.hpp"

namespace genbound::deep {
namespace {

/// One image's activations, in CHW order. None is negative, so every ReLU is the identity.
struct Map {
  Map(int map_channels, int map_height, int map_width, double value = 0)
      : channels(map_channels),
        height(map_height),
        width(map_width),
        values(static_cast<std::size_t>(channels) * height * width, value) {}

  double& at(int c, int y, int x) { return values[index(c, y, x)]; }
  /// Zero outside the map.
  double padded(int c, int y, int x) const {
    return y < 0 || y >= height || x < 0 || x >= width ? 0 : values[index(c, y, x)];
  }
  std::size_t index(int c, int y, int x) const {
    return (static_cast<std::size_t>(c) * height + y) * width + x;
  }

  int channels, height, width;
  std::vector<double> values;
};

/// bias² + Σ weightᵢ²·inputᵢ
double squared_unit(const std::vector<double>& inputs, const float* weights, double bias) {
  return std::transform_reduce(inputs.begin(), inputs.end(), weights, bias * bias, std::plus(),
                               [](double input, double weight) { return weight * weight * input; });
}

Map through(const ConvLayer& layer, const Weights& weights, const Map& in) {
  const int reach = layer.kernel / 2;
  Map out(layer.out_channels, (in.height - 1) / layer.stride + 1,
          (in.width - 1) / layer.stride + 1);
  parallel_for(static_cast<std::size_t>(out.height) * out.width, [&](std::size_t pixel) {
    const int y = static_cast<int>(pixel) / out.width;
    const int x = static_cast<int>(pixel) % out.width;
    std::vector<double> patch;
    for (int c = 0; c < in.channels; ++c) {
      for (int down = -reach; down <= reach; ++down) {
        for (int right = -reach; right <= reach; ++right)
          patch.push_back(in.padded(c, y * layer.stride + down, x * layer.stride + right));
      }
    }
    for (int c = 0; c < out.channels; ++c) {
      out.at(c, y, x) =
          squared_unit(patch, &weights[layer.filter + c * patch.size()], weights[layer.beta + c]);
    }
  });
  return out;
}

Map through(const ResidualBlock& block, const Weights& weights, const Map& in) {
  Map out = through(block.second, weights, through(block.first, weights, in));
  const Map shortcut = block.projection ? through(*block.projection, weights, in) : in;
  for (std::size_t i = 0; i < out.values.size(); ++i) out.values[i] += shortcut.values[i];
  return out;
}

Map through(MaxPoolLayer /*layer*/, const Weights& /*weights*/, const Map& in) {
  Map out(in.channels, (in.height + 1) / 2, (in.width + 1) / 2);
  for (int c = 0; c < in.channels; ++c) {
    for (int y = 0; y < in.height; ++y) {
      for (int x = 0; x < in.width; ++x) {
        double& largest = out.at(c, y / 2, x / 2);
        largest = std::max(largest, in.padded(c, y, x));
      }
    }
  }
  return out;
}

std::vector<double> channel_means(const Map& map) {
  const int pixels = map.height * map.width;
  std::vector<double> means(map.channels);
  for (std::size_t i = 0; i < map.values.size(); ++i) means[i / pixels] += map.values[i] / pixels;
  return means;
}

}  // namespace

double path_norm(const Architecture& architecture, const Weights& weights) {
  const ImageShape& image = architecture.image;
  Map map(image.channels, image.height, image.width, 1);
  for (const auto& stage : architecture.body)
    map = std::visit([&](const auto& layer) { return through(layer, weights, map); }, stage);
  std::vector<double> units = architecture.body.empty() ? map.values : channel_means(map);
  for (const DenseLayer& layer : architecture.head) {
    std::vector<double> next(layer.outputs);
    for (std::size_t i = 0; i < next.size(); ++i) {
      next[i] =
          squared_unit(units, &weights[layer.weight + i * units.size()], weights[layer.bias + i]);
    }
    units = std::move(next);
  }
  return std::accumulate(units.begin(), units.end(), 0.0);
}

}  // namespace genbound::deep
