#include "tests/support.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <sstream>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "io/files.hpp"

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

std::string lines_of(std::string header, int count, const std::function<std::string(int)>& line) {
  for (int row = 0; row < count; ++row) header.append("\n").append(line(row));
  return header + '\n';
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

}  // namespace genbound::test
