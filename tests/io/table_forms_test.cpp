// Formats other than delimited text, and the headers and cells that once were misread.

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/encoding.hpp"
#include "io/files.hpp"
#include "io/table/row_filter.hpp"
#include "tests/support.hpp"

namespace genbound::test::forms {
namespace {

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

Table from_file(const std::string& bytes, DecimalMark mark = DecimalMark::unknown) {
  const Scratch folder;
  return Table::read(folder.write("t", bytes), mark);
}

Numbers numbers_in(const Table& table, const std::string& name) {
  return table.numbers(table.column(name));
}

std::string notes_of(const Table& table) {
  return join(table.notes(), "; ");
}

std::string gzipped(const std::string& text) {
  const Scratch folder;
  folder.write("t", text);
  shell(folder, "gzip t");
  return read_bytes(folder.path() / "t.gz");
}

}  // namespace

TEST_CASE("Markdown, ARFF, JSON and gzip give the same table", "[io]") {
  const std::string text = GENERATE(
      as<std::string>(), "| kind | size |\n|:--|--:|\n| a\\|b | 1.5 |\n| c, \"d | -2 |\n",
      "# Runs\n\nSome, words.\n\nkind | **size**\n--- | ---\n`a\\|b` | **1.5**\nc, \"d | _-2_\n\n"
      "More words.\n",
      "On a 24\" screen.\n\nkind|size\n-|-\na\\|b|1.5\nc, \"d|-2\n\n```sh\ncat a | sort\n```\n",
      "|kind|size|\r|-|-|\r|a\\|b|1.5|\r\r|c, \"d|-2|",
      "+------+------+\n| kind | size |\n+======+======+\n| a\\|b | 1.5 |\n+------+------+\n"
      "| c, \"d | -2 |\n+------+------+\n(2 rows)\n",
      "% x\n@RELATION r\n@ATTRIBUTE 'kind' {'a|b'}\n@attribute\tsize real\n\n@DATA\n% y\n"
      "a|b, 1.5\r\n'c, \\\"d',-2\n",
      "{\"kind\": \"a|b\", \"size\": 1.5}\n{\"size\": -2, \"kind\": \"c, \\\"d\"}\n",
      "kind,size\na|b,1.5\n\"c, \"\"d\",-2\n");
  CAPTURE(text);
  for (const std::string& bytes :
       {text, gzipped(text), gzipped(text.substr(0, 9)) + gzipped(text.substr(9))}) {
    const Table table = from_file(bytes);
    CHECK(table.names() == Names{"kind", "size"});
    CHECK(numbers_in(table, "size") == Numbers{1.5, -2});
    CHECK(table.categories(0).levels == Names{"a|b", "c, \"d"});
    CHECK(notes_of(table).empty());
  }
}

TEST_CASE("Other formats are refused with their place, or with the way to convert them", "[io]") {
  CHECK_FAILS(numbers_in(from_file("x\n\n|a|b|\n|-|-|\n|1|2|\n|3|q|\n"), "b"),
              "line 6, column 'b'");
  CHECK_FAILS(from_file("|a|b|\n|-|-|\n|1|2|\n\n|a|c|\n|---|---|\n|1|2|\n"),
              "line 5: a second table follows that on line 1");
  CHECK_FAILS(from_file("@relation r\n@attribute a real\n@data\n{0 1}\n"), "line 4: sparse ARFF");
  CHECK_FAILS(from_file("@relation r\n@attribute a real\n@data\n'1\n"), "line 4: a quote");
  CHECK_FAILS(from_file("PAR1\x15\x04"), "a Parquet file; convert it with pandas.read_parquet");
  CHECK_FAILS(from_file(std::string("ARROW1\0\0", 8)), "pandas.read_feather");
  CHECK_FAILS(from_file("BZh91AY&SY"), "bzcat");
  CHECK(from_file("PAR1,ARROW1\n1,2\n").rows() == 1);

  std::string packed =
      gzipped(lines_of("x", 40, [](int row) { return std::to_string(row * row); }));
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CAPTURE(size);
    CHECK_FAILS(to_utf8(packed.substr(0, size), "t"), "t: this gzip file is truncated or damaged");
  }
  ++packed[packed.size() - 8];
  CHECK_FAILS(to_utf8(packed, "t"), "damaged");
  const Scratch folder;
  CHECK_FAILS(read_text(folder.write("t", gzipped(std::string(3U << 20U, 'a'))), 1U << 20U),
              "the limit for such a file is 1 MiB");
}

TEST_CASE("Markdown gives the rows of one table, and no others", "[io]") {
  CHECK_FAILS(from_file("|a|b|\n|-|-|\n|1|2|\n\nOther data:\n\n|a|b|\n|-|-|\n|3|4|\n"),
              "line 7: a second table follows");
  for (const char* text : {"a\n---\n1\n3\n", "| a |\n|-|\n| 1 |\n| 3 |\n",
                           "|a|b|\n|-|-|\n|1|2|\n|a|b|\n|-|-|\n|3|4|\n",
                           "An \"open quote.\n\n|a|b|\n|-|-|\n|1|2|\n|3|4|\n\nUse x | y.\n"}) {
    CAPTURE(text);
    CHECK(numbers_in(from_file(text), "a") == Numbers{1, 3});
  }
  const Table with_gaps = from_file("a|b\n1|2\n-|-\n3|4\n");
  CHECK((with_gaps.names() == Names{"a", "b"} && with_gaps.rows() == 3));
}

TEST_CASE("A table is built from columns", "[io]") {
  const Table table = Table::from_columns(
      {{"x", {"1,5", " 2,25 ", "3"}}, {"kind", {"a, \"b\"", "c\nd"}, {0, 2}}, {"none"}}, 3, "t");
  CHECK(table.names() == Names{"x", "kind", "none"});
  CHECK(table.numbers(0) == Numbers{1.5, 2.25, 3});
  CHECK(table.categories(1).levels == Names{"a, \"b\"", "c d"});
  CHECK(table.categories(1).codes == std::vector<std::int32_t>{0, Categories::missing, 1});
  CHECK_FAILS(table.numbers(1), "t, record 1, column 'kind'");
  for (const TextColumn& misfit : {TextColumn{"x", {"1"}}, TextColumn{"x", {"1", "2", "3"}},
                                   TextColumn{"x", {"1", "2"}, {1, 0}}})
    CHECK_THROWS_AS(Table::from_columns({misfit}, 2, "t"), std::invalid_argument);
}

TEST_CASE("Fingerprints are those of release 1.0.0, since they name result folders", "[io]") {
  const std::hash<std::string> hash;
  CHECK(
      from_file("{\"b\": \" x\\\"\", \"a\": 1}\n{}\n{\"a\": null, \"b\": \"\"}\n").fingerprint() ==
      hash("0,\"1\",\" x\"\"\"\n0,,\n0,,\"\""));
  const std::string markdown = "|a|b|\n|-|-|\n|1|2|\n";
  CHECK(from_file(markdown).fingerprint() == hash(markdown));
}

TEST_CASE("JSON's whole numbers keep every digit", "[io]") {
  const Table table = from_file(
      R"([{"y": 36893488147419103233}, {"y": 36893488147419103234}, {"y": -9223372036854775809},
          {"y": 0.36893488147419103233}, {"y": -9223372036854775810}])");
  CHECK(table.categories(0).levels.size() == 5);
  CHECK(table.numbers(0)[0] == 0x1p65);
  CHECK(table.numbers(0)[3] == 0.36893488147419103233);
}

TEST_CASE("What stands inside a quoted cell does not decide the layout", "[io]") {
  const std::string cell =
      GENERATE(as<std::string>(), "[[1 2 3]\n [4 5 6]\n [7 8 9]\n [1 2 3]]",
               "see\n| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", "|a|b|\n|---|---|\n|1|2|",
               "a;1\nb;2\nc;3\nd;4", "\n1\n2\n3\n4\n");
  const Table table = from_file(
      lines_of("x,text", 3, [&](int row) { return fmt::format("{},\"{}\"", row, cell); }));
  CHECK(numbers_in(table, "x") == Numbers{0, 1, 2});
}

TEST_CASE("A missing header is noticed, and one of several rows is joined", "[io]") {
  for (const char* text : {"1.5,?,u\n2.5,3,v\n0.5,1,w\n", "1.5,2,u\n2.5,,v\n0.5,1,u\n",
                           "red,round,yes\nred,flat,no\nblue,round,yes\n"}) {
    CHECK_FAILS(from_file(text), "line 1: expected column names, found values");
  }
  CHECK(from_file("Na,kind\n1,kind\n2,b\n").rows() == 2);
  CHECK(from_file("land,2019,2020\na,1,\nb,2,3\n").rows() == 2);

  const Table levels = from_file(",loss,loss\n,min,max\nnet,,\na,1,2\nb,3,5\n");
  CHECK(levels.names() == Names{"net", "loss min", "loss max"});
  CHECK(numbers_in(levels, "loss max") == Numbers{2, 5});
  CHECK_HAS(notes_of(levels), "the header has several rows, lines 1 to 3");
  CHECK_HAS(notes_of(from_file("a,b\nkg,m\n1,2\n3,4\n")), "line 2 has words above numbers");
}

TEST_CASE("A list does not set the decimal mark, and is no number", "[io]") {
  const std::string cells = GENERATE(as<std::string>(), "48,16 8,8", "(50,) (5,5)", "0,1 2,3");
  const Names lists = split(cells, ' ');
  const auto text = [&](char separator) {
    return fmt::format("net{0}score\n\"{1}\"{0}71.250\n\"{2}\"{0}68.125\n", separator, lists[0],
                       lists[1]);
  };
  const Table table = from_file(text(','));
  CHECK(numbers_in(table, "score") == Numbers{71.25, 68.125});
  CHECK((!table.is_numeric(0) && why_not_numeric(table, 0) == "text"));
  CHECK(select_rows(table, {"net=" + lists[1]}) == RowNumbers{1});
  CHECK(numbers_in(from_file(text('\t'), DecimalMark::point), "score")[0] == 71.25);
}

TEST_CASE("Where a list could be a decimal comma, the reading is told or refused", "[io]") {
  CHECK_FAILS(numbers_in(from_file("a\tb\n48,16\t71.250\n"), "b"),
              "'71.250' could have a decimal or a thousands point; add --decimal");
  CHECK_HAS(notes_of(from_file("a;b\n48,16;71.250\n")),
            "'71.250' is read as 71250; if not, add --decimal point");
  CHECK(read_column(from_file("a,b\n\"48,16\",71.250±1\n"), 1, {0}).values[0] == 71.25);
  CHECK_HAS(notes_of(from_file("a,b\n\"512,256\",0.5\n\"64,128\",0.25\n")),
            "'512,256' is read as one number with thousands; if it is a list");
  CHECK(from_file("a,b\n\"512,256\",0.5\n\"64,028\",0.25\n").notes().empty());
  // No list has these.
  for (const char* cell : {"3,05", "-1,5", "0,25"}) {
    const Table table = from_file(fmt::format("a\tb\n{}\t71.250\n", cell));
    CHECK((numbers_in(table, "b")[0] == 71250 && table.notes().empty()));
  }
  CHECK(numbers_in(from_file(R"({"a": "3,05", "b": 71.125})"), "b")[0] == 71.125);
  const Table mixed = from_file("a,b\n3,0.5\n\"4,5\",0.25\n6,1\n");
  CHECK(numbers_in(mixed, "a") == Numbers{3, 4.5, 6});
  CHECK_HAS(notes_of(mixed), "'4,5' is read as a number, not a list");
}

TEST_CASE("Rows of totals and means are left out, and rows that only look so are kept", "[io]") {
  const std::string rows = "net,size,score\na,10,0.51\nb,40,0.74\nc,20,0.62\nd,70,0.33\ne,10,0.9\n";
  for (const char* foot : {"Total,150,3.10", "TOTAL:,150,", "Summe,150,3.1", ",150,3.1",
                           "Mean,30,0.62\nStd,25.5,0.22", "Average,30,0.6"}) {
    CAPTURE(foot);
    const Table table = from_file(rows + foot);
    CHECK(numbers_in(table, "size") == Numbers{10, 40, 20, 70, 10});
    CHECK_HAS(notes_of(table), "line 7");
  }
  CHECK(numbers_in(from_file("k,x\na,1\nb,2\nSubtotal,3\nc,4\nd,8\nSubtotal,12\nTotal,15\n"),
                   "x") == Numbers{1, 2, 4, 8});
  for (const char* foot : {"mean,11,0.8", "sum,11,0.8\nmax,12,0.1", "f,160,4"}) {
    const Table table = from_file(rows + foot);
    CHECK((table.rows() > 5 && table.notes().empty()));
  }
  for (const char* foot : {"Total,7,0.2", "f,150,0.2", "mean,11,0.62"})
    CHECK_HAS(notes_of(from_file(rows + foot)), "kept line 7 as data; if those are totals");
  const auto tiny = [](int row) { return fmt::format("{0}e-30,{0}e-30", row); };
  CHECK(from_file(lines_of("x,y", 9, tiny)).notes().empty());
  CHECK(from_file("x\n1\n-1\n1\n1\n-1\n1\n-1\n1\n").notes().empty());
}

TEST_CASE("Each statistic is known by its numbers, and a setting by its name is not", "[io]") {
  const std::string head = "net,size,score\n";
  const std::string rows = "a,10,0.51\nb,40,0.74\nc,20,0.62\nd,70,0.33\ne,11,0.9\n";
  for (const std::string& text :
       {rows + "count,5,5\nmean,30.2,0.62\nstd,25.3,0.217\nmin,10,0.33\n25%,11,0.51\n50%,20,0.62\n"
               "75%,40,0.74\nmax,70,0.9",
        rows + ",151,3.1\n,30.2,0.62", rows + "Sum,151,3.1\nMoyenne,30.2,0.62",
        rows + "Mean,30.2,0.62\nStandard error,11.3,0.097", rows + "Std. Dev.,25.302,0.2174",
        rows + "AVG,30.2,0.62\nVariance,640.2,0.0472", rows + "mean ± sd,30.2 ± 25,0.62 ± 0.2",
        rows + "Average (5 nets),30.2,0.62", "All nets,151,3.1\n" + rows}) {
    CAPTURE(text);
    const Table table = from_file(head + text);
    CHECK(numbers_in(table, "size") == Numbers{10, 40, 20, 70, 11});
    CHECK_HAS(notes_of(table), "left out");
  }
  CHECK(from_file(head + rows + "max pool,5,0.4\nMean,26,0.583").rows() == 6);
  const auto fares = [](int row) {
    return fmt::format("{},2,{}", row % 15 == 14 ? "Standard fare" : "x", row);
  };
  CHECK(from_file(lines_of("kind,a,b", 30, fares) + ",60,435").rows() == 30);
  CHECK(from_file("k,x\na,1\nb,2\nTotal,3\nc,4\nd,8\nTotal,12\n").rows() == 4);
  CHECK_HAS(notes_of(from_file(head + rows + "Mean,30.2,0.62\nCI,22.2,0.19")), "kept line 8");
  CHECK_HAS(notes_of(from_file(head + ",151,3.1\n" + rows)), "kept line 2");
  for (const char* ablation : {"cls,1,0.6\nattn,5,0.64\ngem,3.1,0.63\nmean,3,0.62\nmax,7,0.5",
                               "stem,1,60\nneck,2,64\nhead,4,65\nfc,1,61\nall,8,75"}) {
    const Table table = from_file(head + ablation);
    CHECK(table.rows() == 5);
    CHECK_HAS(notes_of(table), "kept line");
  }
}

TEST_CASE("An empty row is a gap, or is counted", "[io]") {
  const Numbers gaps = numbers_in(from_file("x\n\"\"\nNA\n1\n\"\"\n"), "x");
  CHECK((gaps.size() == 4 && gaps[2] == 1 && std::isnan(gaps[0]) && std::isnan(gaps[3])));
  CHECK_HAS(notes_of(from_file("x\n1\n\n\n2\n\n")), "passed over 2 empty rows, from line 3");
  CHECK_HAS(notes_of(from_file("x,y\n1,2\n,\n3,4\n")), "passed over 1 empty row, from line 3");
  for (const char* text : {"x\r\r\n1\r\r\n2\r\r\n", "x,y\n1,2\n\n3,4\n", "```\nx\n1\n2\n```\n\n"}) {
    const Table table = from_file(text);
    CHECK((table.rows() == 2 && table.notes().empty()));
  }
}

}  // namespace genbound::test::forms
