#pragma once

#include <filesystem>
#include <map>

#include "check/verify.hpp"
#include "io/json.hpp"
#include "sim/registry.hpp"
#include "sim/summary.hpp"
#include "tests/catch.hpp"

namespace genbound::test {

/// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

struct Output {
  int code;
  std::string out;
  std::string err;
};

/// Runs a shell command in the folder, with the built `genbound` first on PATH.
Output shell(const Scratch& folder, const std::string& command);

/// Runs the command with --json, and checks its exit code.
Json json_of(const Scratch& folder, const std::string& command, int code = 0);

std::filesystem::path source_file(const std::string& relative);

bool has(std::string_view text, std::string_view part);
/// The message of the exception that `action` throws; empty if there is none.
std::string error_of(const std::function<void()>& action);

/// "n=8 loss=huber"
Parameters parameters(const std::string& text);

using Means = std::map<std::string, Mean>;
Means simulate(const std::string& simulator, const Parameters& given, std::uint64_t trials,
               const Population* table = nullptr);
/// Checks agreement within 5 combined standard errors, plus 1e-8.
void check_agrees(const Mean& measured, double expected, double expected_error = 0);

/// Checks that each mean agrees. An infinite one must be the same in both, and NaN never agrees.
void check_all_agree(const Means& measured, const Means& expected);

Population population(const std::string& csv, const std::string& target);

/// One claim, from the lines that follow its id and simulator.
Claim claim(const std::string& simulator, const std::string& lines);
ClaimResult judge(const std::string& simulator, const std::string& lines,
                  const Settings& settings = {});

}  // namespace genbound::test

#define CHECK_HAS(text, part) CHECK_THAT(std::string(text), contains_text(part))

#define CHECK_FAILS(expression, part) \
  CHECK_HAS(genbound::test::error_of([&] { static_cast<void>(expression); }), part)
