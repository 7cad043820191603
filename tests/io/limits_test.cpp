#include <fmt/format.h>

#include "io/files.hpp"
#include "io/logs/log_file.hpp"
#include "io/toml_reader.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

/// `pattern` with each number from 0 in place of its {0}.
std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

}  // namespace

TEST_CASE("A table may have 100,000 columns, and no more", "[io]") {
  const auto table_of = [](int columns) {
    return Table(
        fmt::format("y{}\n1{}\n", numbered(",c{0}", columns - 1), numbered(",{0}", columns - 1)),
        "t.csv");
  };
  CHECK(table_of(100'000).numbers(99'999) == std::vector{99'998.0});
  CHECK_FAILS(table_of(100'001), "t.csv: 100001 columns; the limit is 100000");
}

TEST_CASE("A long JSON log is read, and one past a limit is refused", "[io]") {
  const std::string records = numbered(R"({{"loss": {0}, "note": "[[:\""}},)", 50'000);
  CHECK(parse_log(fmt::format("[{}{{}}]", records), "l").values(0).at(49'999) == 49'999);
  CHECK_FAILS(parse_log(numbered(R"({{"a":)", 301), "l"), "l: nested more than 300 levels");
  CHECK_FAILS(parse_log(fmt::format(R"({{{}"z":1}})", numbered(R"("{0}":1,)", 20'000)), "l"),
              "more than 20000 fields");
  CHECK_FAILS(parse_log(fmt::format(R"({{"{}":1}})", std::string(2001, 'k')), "l"),
              "over 2000 bytes long");
}

TEST_CASE("Only the dots of a TOML key count towards its depth", "[io]") {
  const std::string dots(300, '.');
  const std::string text = fmt::format("a = \"\\\"{0}\" # {0}\nb = {2}\n'{0}'{2}\nc = [{1}]\n",
                                       dots, numbered("{0}.5,", 300), std::string(3, '\''));
  CHECK(TomlReader(text, "f").root().size() == 3);
  CHECK_FAILS(TomlReader(text + numbered("',{0}'.", 17) + "z = 1", "f"),
              "f, line 5, column 1: nested too deeply");
}

TEST_CASE("An endless input is refused, not read", "[io]") {
  CHECK_FAILS(read_bytes("/dev/zero", 1U << 20U), "the limit for such a file is 1 MiB");
}
