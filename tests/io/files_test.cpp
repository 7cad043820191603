#include "io/files.hpp"

#include "base/text.hpp"
#include "io/csv.hpp"
#include "io/result_folder.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

TEST_CASE("A folder's results are never overwritten by a different run", "[io]") {
  const Scratch folder;
  const Json first{{"format", 1}, {"kind", "verify"}, {"run_id", "a"}};
  CHECK(write_result(folder.path(), first) == folder.path());
  CHECK_NOTHROW(check_result_folder(folder.path(), "a"));
  CHECK_FAILS(check_result_folder(folder.path(), "b"), "holds the results of a different run");

  const auto elsewhere =
      write_result(folder.path(), {{"format", 1}, {"kind", "verify"}, {"run_id", "b"}});
  CHECK(read_result(folder.path()) == first);
  CHECK(read_result(elsewhere)["run_id"] == "b");
}

TEST_CASE("A result from a newer release is refused", "[io]") {
  const Scratch folder;
  folder.write("result.json", R"({"format": 2})");
  CHECK_FAILS(read_result(folder.path()), "format 2 comes from a newer genbound");
  CHECK_FAILS(read_text(folder.path() / "absent"), "No such file");
}

TEST_CASE("Text stays text in a spreadsheet and in a shell", "[io]") {
  CHECK(to_csv({{"=1+1", "-3.5", "@x", "a,\"b\""}}) == "'=1+1,-3.5,'@x,\"a,\"\"b\"\"\"\n");
  const std::string hostile = "bob's `date` $HOME \"x\"\n*";
  CHECK(shell(Scratch(), shell_command({"printf", "%s", hostile})).out == hostile);
}
