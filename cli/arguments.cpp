#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace genbound::cli {
namespace {

double checked_number(const std::string& name, const std::string& text, const Domain& domain) {
  const auto parsed = parse_number(trim(text));
  ParameterSpec{.name = name, .domain = domain}.check(parsed ? Value(*parsed) : Value(text));
  return *parsed;
}

}  // namespace

void Arguments::add(const std::string& name, const std::string& value) {
  values_.emplace_back(name, value);
}

Arguments Arguments::regrouped(const std::string& from, const std::string& to,
                               const std::function<bool(const std::string&)>& belongs) const {
  Arguments arguments = *this;
  for (auto& [name, value] : arguments.values_) {
    if (name == from && has(to) && belongs(value)) name = to;
  }
  return arguments;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> found;
  for (const auto& [key, value] : values_) {
    if (key == name) found.push_back(value);
  }
  return found;
}

std::string Arguments::text(const std::string& name) const {
  return has(name) ? list(name).back() : "";
}

double Arguments::number(const std::string& name, double fallback, const Domain& domain) const {
  return has(name) ? checked_number(name, text(name), domain) : fallback;
}

std::vector<double> Arguments::numbers(const std::string& name, const Domain& domain) const {
  std::vector<double> values;
  for (const std::string& given : list(name)) {
    for (const std::string& part : split(given, ','))
      values.push_back(checked_number(name, part, domain));
  }
  return values;
}

std::string Arguments::choice(const std::string& name, std::vector<std::string> choices) const {
  if (has(name))
    ParameterSpec{.name = name, .domain = Domain::one_of(std::move(choices))}.check(text(name));
  return text(name);
}

std::uint64_t Arguments::seed() const {
  const std::string digits = has("--seed") ? text("--seed") : "1";
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), seed);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    fail("--seed is '{}', but must be a whole number from 0 to 2^64 − 1", digits);
  }
  return seed;
}

void Arguments::exclude(const std::string& name, const std::vector<std::string>& others) const {
  for (const std::string& other : others) {
    if (has(name) && has(other)) fail("{} does not go with {}", name, other);
  }
}

void Arguments::require(const std::string& name, const std::vector<std::string>& others) const {
  for (const std::string& other : others) {
    if (has(name) && !has(other)) fail("{} needs {}", name, other);
  }
}

std::vector<std::string> Arguments::words(const std::vector<std::string>& names, bool keep) const {
  std::vector<std::string> words;
  for (const auto& [name, value] : values_) {
    if ((std::count(names.begin(), names.end(), name) > 0) != keep) continue;
    if (name.starts_with("--")) words.push_back(name);
    if (value != switch_on) words.push_back(value);
  }
  return words;
}

std::string Arguments::command_line() const {
  std::vector<std::string> all{"genbound"};
  for (const auto& part : {path_, words(incidental_options, false)}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return shell_command(all);
}

}  // namespace genbound::cli
