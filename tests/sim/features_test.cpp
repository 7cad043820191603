#include "sim/table/features.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/table/row_filter.hpp"
#include "tests/support.hpp"

using namespace genbound;
using test::lines_of;
using Names = std::vector<std::string>;

TEST_CASE("Rows are dropped only for gaps in the columns in use", "[sim]") {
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

TEST_CASE("A table that cannot be learnt from says why", "[sim]") {
  const auto prepare = [](const std::string& text) {
    return prepare_dataset(Table(text, "t.csv"), {"y"});
  };
  CHECK_FAILS(prepare("x,y\n1,5\n2,5\n"), "the target 'y' is constant");
  CHECK_FAILS(prepare("x,y\n1,5\n"), "a single row");
  CHECK_FAILS(prepare("x,y\n1,5\n1,6\n"), "no usable feature");
  CHECK_FAILS(prepare("x,y\n1,5\n2,6\n3x,7\n"), "line 4, column 'x': '3x' is not a number");
  CHECK_FAILS(prepare("x,y\n1,5\ninf,6\n"), "line 3, column 'x': the value is infinite");
}

TEST_CASE("Row numbers under any name are no feature", "[sim]") {
  const auto features = [](const std::string& name, const std::function<int(int)>& value) {
    const auto line = [&](int row) {
      return fmt::format("{},{},{}", value(row), row % 3, row / 20);
    };
    return names_of(prepare_dataset(Table(lines_of(name + ",x,y", 40, line), "t"), {"y"}).features);
  };
  CHECK(features("obs", [](int row) { return 501 + row; }) == Names{"x"});
  CHECK(features("shuffled", [](int row) { return row * 7 % 40; }) == Names{"x"});
  CHECK(features("filtered", [](int row) { return row * 3 / 2; }) == Names{"x"});
  CHECK(features("index", [](int row) { return row % 25; }) == Names{"x"});
  CHECK(features("hour", [](int row) { return row % 24; }) == Names{"hour", "x"});
  CHECK(features("income", [](int row) { return row * row; }) == Names{"income", "x"});

  const auto line = [](int row) { return fmt::format("{},{},{}", row, row % 3, row % 2); };
  const Table table = Table(lines_of("t,x,y", 10, line), "t");
  CHECK(prepare_dataset(table, {"y", {"t", "x"}}).features.size() == 2);
  CHECK_HAS(prepare_dataset(table, {.target = "y", .ignore = {"x"}}).notes.at(0),
            "'t' looks like row numbers, but there is no other feature");
}

TEST_CASE("A feature that follows the order of the rows is pointed out", "[sim]") {
  const auto notes = [](const std::function<int(int)>& value) {
    const auto line = [&](int row) {
      return fmt::format("{},{},{}", value(row), row % 3, row / 20);
    };
    return join(prepare_dataset(Table(lines_of("no,x,y", 40, line), "t"), {"y"}).notes, ";");
  };
  const std::string warning = "'no' is a feature, but follows the order of the rows";
  CHECK_HAS(notes([](int row) { return row % 20; }), warning);
  CHECK_HAS(notes([](int row) { return std::min(row, 38); }), warning);
  CHECK_HAS(notes([](int row) { return 900 - 10 * row; }), warning);
  CHECK_HAS(notes([](int row) { return row * row; }), warning);
  CHECK_HAS(notes([](int row) { return row + row / 20 * 1000; }), warning);
  CHECK(notes([](int row) { return row * 37 % 101; }).empty());
}

TEST_CASE("Classes stay distinct, or their merging is told", "[sim]") {
  const Table genes = Table("x,y\n1,Aa\n2,AA\n4,aa\n7,Bb\n", "t");
  CHECK_HAS(prepare_dataset(genes, {"y"}).notes.at(0), "('Aa' = 'AA' = 'aa'); --match-case");
  CHECK(prepare_dataset(genes, {.target = "y", .letter_case = LetterCase::keep}).classes.levels ==
        Names{"AA", "Aa", "Bb", "aa"});
  Names notes;
  CHECK(select_rows(genes, {"y=aa"}, &notes) == RowNumbers{0, 1, 2});
  CHECK_HAS(notes.at(0), "--match-case");
  CHECK(select_rows(genes, {"y=aa"}, nullptr, LetterCase::keep) == RowNumbers{2});

  const Table forms = Table("x,y\n1,\u00E9\n2,e\u0301\n4,ok\n7,ok.\n9,\uFF4F\uFF4B\n", "t");
  CHECK(forms.categories(1).codes == std::vector<std::int32_t>{1, 1, 0, 0, 0});
  CHECK(forms.categories(1, LetterCase::keep).codes == std::vector<std::int32_t>{2, 2, 0, 1, 3});

  const auto notes_on = [](const char* text) {
    return prepare_dataset(Table(text, "t"), {"y"}).notes;
  };
  CHECK_HAS(notes_on("x,y\n1,3.1\n2,3.10\n4,3.2\n").at(0), "the same number ('3.1' = '3.10')");
  CHECK_HAS(notes_on("x,y\n1,07\n2,7\n4,8\n").at(0), "('07' = '7')");
  CHECK(notes_on("x,y\n1,7.0\n2,7\n4,8\n").empty());

  const Table hashes =
      Table("x,y\n1,18014398509481985\n2,18014398509481984\n4,18014398509481985.0\n7,5\n", "t");
  CHECK(prepare_dataset(hashes, {"y"}).classes.codes == std::vector<std::int32_t>{2, 1, 2, 0});
  CHECK(select_rows(hashes, {"y=18014398509481984"}) == RowNumbers{1});
}
