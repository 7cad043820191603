#include "measure/logs/log_phase.hpp"

#include <cctype>
#include <set>

#include "base/text.hpp"

namespace genbound {
namespace {

/// A word ends at a sign, before a capital that starts another, and before a number.
std::vector<std::string> words_in(std::string_view text) {
  const auto at = [&](std::size_t i) {
    return static_cast<unsigned char>(i < text.size() ? text[i] : ' ');
  };
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool inside = std::isalnum(at(i)) != 0;
    const bool capital =
        std::isupper(at(i)) != 0 && (std::islower(at(i - 1)) != 0 || std::islower(at(i + 1)) != 0);
    const bool number = std::isdigit(at(i)) != 0 && std::isalpha(at(i - 1)) != 0;
    if (!words.back().empty() && (!inside || capital || number)) words.emplace_back();
    if (inside) words.back() += static_cast<char>(std::tolower(at(i)));
  }
  return words;
}

}  // namespace

LogPhase phase_in(std::string_view text) {
  static const std::set<std::string> training{"train", "training", "tr", "trn", "fit"};
  static const std::set<std::string> held_out{"val",        "valid",   "validate",   "validation",
                                              "validating", "eval",    "evaluate",   "evaluation",
                                              "test",       "testing", "evaluating", "dev",
                                              "holdout",    "heldout", "oof"};
  bool trains = false;
  bool holds_out = false;
  std::string previous;
  for (std::string word : words_in(text)) {
    for (const std::string_view ending : {"losses", "loss", "set"}) {
      if (word.ends_with(ending)) word.resize(word.size() - ending.size());
    }
    trains = trains || training.contains(word);
    holds_out = holds_out || held_out.contains(word == "out" ? previous + word : word);
    previous = word;
  }
  if (trains) return holds_out ? LogPhase::both : LogPhase::training;
  return holds_out ? LogPhase::held_out : LogPhase::unknown;
}

}  // namespace genbound
