#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>

#include "io/error.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace genbound::cli {

void Arguments::add(const std::string& name, const std::string& value) {
  values_.emplace_back(name, value);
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
  if (!has(name)) return fallback;
  const auto parsed = parse_number(trim(text(name)));
  ParameterSpec{.name = name, .domain = domain}.check(parsed ? Value(*parsed) : Value(text(name)));
  return *parsed;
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
    words.push_back(value);
  }
  return words;
}

std::string Arguments::command_line() const {
  std::vector<std::string> all{"genbound"};
  for (const auto& part : {path_, words({"--json", "--out", "--threads"}, false)}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return shell_command(all);
}

}  // namespace genbound::cli
