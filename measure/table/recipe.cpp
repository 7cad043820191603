#include "measure/table/recipe.hpp"

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/parameters.hpp"
#include "base/text.hpp"

namespace genbound {

Model Model::named(const std::string& name) {
  if (name == "linear") return {Kind::linear};
  if (name == "logistic") return {Kind::logistic};
  if (name == "mlp") return {Kind::mlp, {64, 64}};
  if (!name.starts_with("mlp:"))
    fail("unknown model '{}'; {}", name, suggestion(name, {"linear", "logistic", "mlp:64,64"}));
  Model model{Kind::mlp};
  const Domain widths = Domain::counts(1, 1e6);
  for (const std::string& part : split(name.substr(4), ',')) {
    const double width = parse_number(trim(part)).value_or(0);
    if (!widths.contains(width)) fail("model {}: each width must be {}", name, widths.text());
    model.hidden.push_back(static_cast<std::size_t>(width));
  }
  return model;
}

std::string Model::name() const {
  if (kind != Kind::mlp) return kind == Kind::linear ? "linear" : "logistic";
  std::vector<std::string> widths;
  widths.reserve(hidden.size());
  for (const std::size_t width : hidden) widths.push_back(std::to_string(width));
  return fmt::format("mlp:{}", join(widths, ","));
}

}  // namespace genbound
