#include "tests/support.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <sstream>

#include "check/claim_file.hpp"
#include "io/files.hpp"
#include "io/text.hpp"
#include "sim/population.hpp"

namespace genbound::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = (fs::temp_directory_path() / "genbound-XXXXXX").string();
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view content) const {
  write_atomically(path_ / name, content);
  return path_ / name;
}

Output shell(const Scratch& folder, const std::string& command) {
  const std::string line = fmt::format(
      "cd {} && PATH={}:$PATH && ({}\n) >.out 2>.err", shell_command({folder.path().string()}),
      shell_command({fs::path(GENBOUND_PROGRAM).parent_path().string()}), command);
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_text(folder.path() / ".out"),
          read_text(folder.path() / ".err")};
}

Json json_of(const Scratch& folder, const std::string& command, int code) {
  const Output output = shell(folder, command + " --json");
  INFO(command << '\n' << output.err);
  CHECK(output.code == code);
  return Json::parse(output.out);
}

fs::path source_file(const std::string& relative) {
  return fs::path(GENBOUND_SOURCE) / relative;
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

Parameters parameters(const std::string& text) {
  Parameters given;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::string value = word.substr(word.find('=') + 1);
    const auto number = parse_number(value);
    given.set(word.substr(0, word.find('=')), number ? Value(*number) : Value(value));
  }
  return given;
}

Means simulate(const std::string& simulator, const Parameters& given, std::uint64_t trials,
               const Population* table) {
  const auto found = find_simulator(simulator);
  const Parameters all = found->complete(given, table);
  Means means;
  for (const Mean& mean : summarise(*found->create(all, table), found->stream(all, 1), trials))
    means[mean.name] = mean;
  return means;
}

void check_agrees(const Mean& measured, double expected, double expected_error) {
  CAPTURE(measured.name, measured.mean, measured.standard_error, expected, expected_error);
  CHECK(std::abs(measured.mean - expected) <=
        5 * std::hypot(measured.standard_error, expected_error) + 1e-8);
}

void check_all_agree(const Means& measured, const Means& expected) {
  for (const auto& [name, mean] : measured) {
    const Mean& other = expected.at(name);
    if (std::isfinite(mean.mean)) {
      check_agrees(mean, other.mean, other.standard_error);
    } else {
      CAPTURE(name, mean.mean, other.mean);
      CHECK(mean.mean == other.mean);
    }
  }
}

Population population(const std::string& csv, const std::string& target) {
  return Population(prepare_dataset(Table(csv, "t.csv"), {target}));
}

Claim claim(const std::string& simulator, const std::string& lines) {
  return parse_claims(
      fmt::format("[[claim]]\nid = 'mine'\nsimulator = '{}'\n{}\n", simulator, lines),
      "mine.toml")[0];
}

ClaimResult judge(const std::string& simulator, const std::string& lines,
                  const Settings& settings) {
  return verify({claim(simulator, lines)}, settings).claims[0];
}

}  // namespace genbound::test
