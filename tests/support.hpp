#pragma once

#include <filesystem>
#include <functional>

#include "io/json.hpp"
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
/// The header, and a line for each number under `count`.
std::string lines_of(std::string header, int count, const std::function<std::string(int)>& line);
/// The message of the exception that `action` throws; empty if there is none.
std::string error_of(const std::function<void()>& action);

/// "n=8 loss=huber"
Parameters parameters(const std::string& text);

}  // namespace genbound::test

#define CHECK_HAS(text, part) CHECK_THAT(std::string(text), contains_text(part))

#define CHECK_FAILS(expression, part) \
  CHECK_HAS(genbound::test::error_of([&] { static_cast<void>(expression); }), part)
