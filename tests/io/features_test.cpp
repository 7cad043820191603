#include "io/features.hpp"

#include "io/text.hpp"
#include "tests/support.hpp"

using namespace genbound;
using Names = std::vector<std::string>;

TEST_CASE("Rows are dropped only for gaps in the columns in use", "[io]") {
  const Table table(
      "id,x,colour,unit,extra,y\n1,1,red,m,NA,yes\n2,2,blue,m,5,no\n3,NA,red,m,6,no\n4,4,green,m,7,"
      "yes\n",
      "t.csv");
  const Dataset all = prepare_dataset(table, {"y"});
  CHECK(all.dropped_rows == 2);
  CHECK_HAS(join(all.notes, "; "), "2 of 4 rows dropped");
  CHECK_HAS(join(all.notes, "; "), "'id' is left out: it looks like an identifier");
  CHECK_HAS(join(all.notes, "; "), "'unit' is left out: it is constant");

  const Dataset some = prepare_dataset(table, {.target = "y", .ignore = {"extra"}});
  CHECK(some.rows == 3);
  CHECK(names_of(some.features) == Names{"x", "colour=green", "colour=red"});
  CHECK(some.features[2].values == std::vector<double>{1, 0, 0});
  CHECK(some.classes.levels == Names{"no", "yes"});
  CHECK(some.classes.codes == std::vector<std::int32_t>{1, 0, 1});
  CHECK(prepare_dataset(table, {"y", {"colour"}}).rows == 4);
}

TEST_CASE("A table that cannot be learnt from says why", "[io]") {
  const auto prepare = [](const std::string& text) {
    return prepare_dataset(Table(text, "t.csv"), {"y"});
  };
  CHECK_FAILS(prepare("x,y\n1,5\n2,5\n"), "the target 'y' is constant");
  CHECK_FAILS(prepare("x,y\n1,5\n"), "a single row");
  CHECK_FAILS(prepare("x,y\n1,5\n1,6\n"), "no usable feature");
  CHECK_FAILS(prepare("x,y\n1,5\n2,6\n3x,7\n"), "line 4, column 'x': '3x' is not a number");
  CHECK_FAILS(prepare("x,y\n1,5\ninf,6\n"), "line 3, column 'x': the value is infinite");
}
