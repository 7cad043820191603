#include <numeric>

#include "base/threads.hpp"
#include "deep/measures/ingredients.hpp"
#include "deep/measures/spectral_norm.hpp"

namespace genbound::deep {
namespace {

/// Σᵢ ln‖Wᵢ‖₂²
Quantity log_spectral_product(const std::vector<TensorSpec>& matrices, const Weights& w) {
  std::vector<double> logs(matrices.size());
  parallel_for(matrices.size(),
               [&](std::size_t i) { logs[i] = std::log(squared_spectral_norm(matrices[i], w)); });
  for (std::size_t i = 0; i < logs.size(); ++i) {
    if (std::isinf(logs[i])) return Quantity::unknown(matrices[i].name + " is zero after folding");
  }
  return {std::accumulate(logs.begin(), logs.end(), 0.0)};
}

}  // namespace

/// Both stay logarithms, since the product grows or shrinks exponentially with the depth.
std::vector<Measure> spectral_measures(const Ingredients& of) {
  const Quantity product = of.from_weights([&] { return log_spectral_product(of.matrices, of.w); });
  const auto over_squared_margin = [](double v, double gamma) { return v - 2 * std::log(gamma); };
  const auto log_scaled = [&](const char* name, const Quantity& v) {
    return Measure{name, (v.value - std::log(of.m)) / 2, v.reason};
  };
  return {log_scaled("spectral", product),
          log_scaled("spectral_margin", given(over_squared_margin, product, of.margin))};
}

}  // namespace genbound::deep
