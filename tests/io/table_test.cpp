#include "io/table/table.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "io/encoding.hpp"
#include "tests/support.hpp"

using namespace genbound;
using Numbers = std::vector<double>;

namespace {

Table load(const std::string& bytes, DecimalMark mark = DecimalMark::unknown) {
  return {to_utf8(bytes, "t.csv"), "t.csv", mark};
}

Numbers column(const std::string& bytes, const std::string& name,
               DecimalMark mark = DecimalMark::unknown) {
  const Table table = load(bytes, mark);
  return table.numbers(table.column(name));
}

/// For text that is Latin-1.
std::string utf16(std::string_view text, bool little_endian) {
  std::string bytes;
  for (const char c : text) bytes += little_endian ? std::string{c, '\0'} : std::string{'\0', c};
  return bytes;
}

}  // namespace

TEST_CASE("A table reads the same however it was saved", "[io]") {
  const std::string plain = "size,kind,body mass\n1.5,a,3\n-2.25,b,4000.5\n";
  const std::vector<std::string> forms = {
      plain,
      "\xEF\xBB\xBF" + plain,
      replace_all(plain, "\n", "\r\n"),
      replace_all(plain, "\n", "\r"),
      replace_all(plain, ",", ";"),
      replace_all(plain, ",", "\t"),
      replace_all(plain, ",", "|"),
      replace_all(plain, ",", " , "),
      replace_all(plain, "\n", ",\n"),
      "\xFF\xFE" + utf16(plain, true),
      "\xFE\xFF" + utf16(plain, false),
      utf16(plain, true),
      "Survey of 2024\n\n" + plain,
      "Survey,,\n,,\n" + plain,
      "sep=,\n" + plain,
      "# made by a script, today\n" + plain,
      replace_all(plain, "\n", "\n\n,,\n"),
      plain.substr(0, plain.size() - 1),
      std::string("size   kind  \"body mass\"\n 1.5   a     3\n-2.25  b     4000.5\n"),
      std::string(
          "\"size\",\"kind\",\"body mass\"\n\"1.5\",\"a\",\"3\"\n\"-2.25\",\"b\",\"4,000.5\"\n"),
      std::string("size;kind;body mass\n1,5;a;3\n-2,25;b;4.000,5\n"),
      std::string("size,kind,body mass\n\"1,5\",a,3\n\"−2,25\",b,\"4 000,5\"\n"),
      std::string(" SIZE ,Kind, Body_Mass\n1.5,a,3\n-2.25,b,4000.5\n"),
      std::string("\"size\" \"kind\" \"body mass\"\n\"1\" 1.5 \"a\" 3\n\"2\" -2.25 \"b\" 4000.5\n"),
      std::string(",size,kind,body mass\n0,1.5,a,3\n1,-2.25,b,4000.5\n"),
      std::string("size,kind,body mass\n1.5,a,3\nsize,kind,body mass\n-2.25,b,4000.5\n")};
  const std::string text = GENERATE_COPY(from_range(forms));
  CAPTURE(text);
  CHECK(column(text, "size") == Numbers{1.5, -2.25});
  CHECK(column(text, "body mass") == Numbers{3, 4000.5});
  const Table table = load(text);
  CHECK(table.categories(table.column("kind")).levels == std::vector<std::string>{"a", "b"});
}

TEST_CASE("Text keeps its quotes, accents and line ends", "[io]") {
  const Table table = load(
      "gr\xF6\xDF"
      "e,x\n\"a, \"\"b\"\"\nc\",1\nCaf\xE9,2\ncaf\xE9,oops\n");
  const Categories categories = table.categories(table.column("GRÖßE"));
  CHECK(categories.levels == std::vector<std::string>{"a, \"b\"\nc", "Café"});
  CHECK(categories.codes == std::vector<std::int32_t>{0, 1, 1});
  CHECK_FAILS(table.numbers(1), "t.csv, line 5, column 'x': 'oops' is not a number");
}

TEST_CASE("Short and long texts are decoded, whichever letters they have", "[io]") {
  for (const char* text : {"x\n", "é\n", "x,±1\ncat,0.5\n", "猫,кот\n1,2\n"})
    CHECK(to_utf8(text, "t") == text);
  CHECK(to_utf8("\x80,\xB5m\n", "t") == "€,µm\n");
  for (const bool little_endian : {true, false})
    CHECK(to_utf8(utf16("x\n", little_endian), "t") == "x\n");

  // Twenty Cyrillic letters before the first Latin character, and pairs of units in every block.
  std::string bytes;
  std::string text;
  for (int i = 0; i < 20; ++i) {
    bytes += "\x16\x04";
    text += "Ж";
  }
  bytes += utf16("\n", true);
  text += "\n";
  for (int i = 0; i < 9000; ++i) {
    bytes += utf16("1,\n", true) + "\x3D\xD8\x08\xDC";
    text += "1,\n\U0001F408";
  }
  CHECK((to_utf8(bytes, "t") == text));
  CHECK_FAILS(to_utf8(bytes.substr(0, bytes.size() - 2), "t"), "t: broken UTF-16");
  CHECK_FAILS(to_utf8(std::string("a,b\n1,2\0\n", 9), "t"), "a zero byte at offset 7");
}

TEST_CASE("Gaps are read as gaps", "[io]") {
  const Numbers values = column("a,b\nNA,1\n?,2\n,3\nnan,4\n7,5\n", "a");
  CHECK(std::count_if(values.begin(), values.end(), [](double x) { return std::isnan(x); }) == 4);
  CHECK(values[4] == 7);
}

TEST_CASE("An ambiguous comma is settled by the file, or by the user, never by a guess", "[io]") {
  CHECK(column("a;b\n1,234;0,5\n", "a") == Numbers{1.234});
  CHECK(column("a;b\n1.234;0,5\n", "a") == Numbers{1234});
  CHECK(column("a;b\n1,234;0.5\n", "a") == Numbers{1234});
  CHECK(column("x\n1,5\n2,25\n", "x") == Numbers{1.5, 2.25});
  CHECK_FAILS(column("a;b\n1,234;5\n", "a"),
              "line 2, column 'a': '1,234' could have a decimal or a thousands comma");
  CHECK(column("a;b\n1,234;5\n", "a", DecimalMark::comma) == Numbers{1.234});
}

TEST_CASE("A broken table is refused with its place and cause", "[io]") {
  CHECK_FAILS(load(""), "t.csv: the file is empty");
  CHECK_FAILS(load("a,b\n"), "no rows");
  CHECK_FAILS(load("1,2\n3,4\n"), "line 1: expected column names");
  CHECK_FAILS(load("a,b,c\n1,2,3\n4,5\n6,7,8\n"), "line 3: 2 fields, but the header has 3");
  CHECK_FAILS(load("a,b\n1,2\n3,\"4\n5,6\n"), "line 3: a quote is not closed");
  CHECK_FAILS(load("PK\x03\x04 and more"), "save it as CSV");
  CHECK_FAILS(column("size,b\n1,2\n", "sise"), "did you mean 'size'?");
  CHECK_FAILS(column("a,a\n1,2\n", "a"), "both named 'a'");
}

TEST_CASE("A table of several pieces keeps its rows in order, and its line numbers", "[io]") {
  const std::string note = GENERATE("plain text here", "\"two\nlines, quoted\"");
  const std::size_t lines_a_row = note[0] == '"' ? 2 : 1;
  std::string text = "x,note\n";
  Numbers values;
  for (int row = 0; row < 500000; ++row) {
    text.append(std::to_string(row))
        .append(",")
        .append(note)
        .append(row % 1000 == 0 ? "\r\n\n" : "\n");
    values.push_back(row);
  }
  CHECK((column(text, "x") == values));
  CHECK_FAILS(column(text + "oops,a\n", "x"),
              std::to_string(1 + 500000 * lines_a_row + 500 + 1) + ", column 'x'");
}

TEST_CASE("Random numbers survive a round trip in either convention", "[io]") {
  Draws draws({3, 0}, 0);
  Numbers values;
  std::string text = "x;y\n";
  for (int i = 0; i < 500; ++i) {
    values.push_back(draws.normal() * std::exp(10 * draws.normal()));
    text += exact_text(values.back()) + ";0\n";
  }
  CHECK(column(text, "x") == values);
  CHECK(column(replace_all(text, ".", ","), "x") == values);
}
