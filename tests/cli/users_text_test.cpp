#include <fmt/format.h>

#include "base/text.hpp"
#include "io/files.hpp"
#include "io/table/table.hpp"
#include "reports/html.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

/// No cell of the folder's tables is one that a spreadsheet would run.
void check_no_formulas(const std::filesystem::path& folder) {
  std::size_t cells = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".csv") continue;
    const Table table = Table::read(entry.path());
    std::vector<std::string> texts = table.names();
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (std::size_t column = 0; column < table.names().size(); ++column)
        texts.emplace_back(table.cell(row, column));
    }
    for (const std::string& text : texts) {
      INFO(entry.path() << ": " << text);
      CHECK((text.find_first_of("=+-@") != 0 || parse_number(text)));
    }
    cells += texts.size();
  }
  CHECK(cells > 0);
}

}  // namespace

TEST_CASE("A column, claim or folder of any name stays text everywhere", "[cli]") {
  const std::string name = GENERATE(as<std::string>(), "bob's val_loss", "=`touch x`$(touch x)",
                                    "@a''\"<script>{\\n%s", "'; !touch x\n!touch x #");
  INFO(name);
  const Scratch folder;
  const std::string quoted = fmt::format("\"{}\"", replace_all(name, "\"", "\"\""));
  folder.write(name + ".csv", fmt::format("{},y\n0,1\n1,3\n1,2\n0,1.5\n1,4\n0,0\n", quoted));
  folder.write("c.toml", fmt::format("[[claim]]\nid = {0}\ntitle = {0}\nsimulator = 'control'\n"
                                     "statement = 'p <= 1'\ngrid = {{ p = [0.1, 0.2] }}\n",
                                     Json(name).dump()));
  const std::string table = fmt::format("./{}.csv", name);
  const std::vector<std::pair<std::vector<std::string>, bool>> commands{
      {{"correlate", table, "--target", "y"}, true},
      {{"correlate", table, "--target", name}, true},
      {{"retrain", "monitor", table, "--column", name, "--baseline", "0.1"}, false},
      {{"ref", table, "--target", name, "--epochs", "3"}, false},
      {{"verify", "--claims", "c.toml"}, false}};
  for (int run = 0; auto [words, in_figures] : commands) {
    const std::string out = fmt::format("{}{}", name, run++);
    words.insert(words.begin(), "genbound");
    words.insert(words.end(), {"--out", out});
    const Output output = shell(folder, shell_command(words));
    INFO(words[1] << ' ' << output.err);
    REQUIRE(output.code == 0);
    CHECK_FALSE(has(output.err, "gnuplot"));
    const std::string page = read_text(folder.path() / out / "report.html");
    CHECK((has(page, html::escape(name)) && !has(page, "<script")));
    check_no_formulas(folder.path() / out);
    // The stored scripts are as harmless when a user runs them.
    const Output drawn = shell(folder, shell_command({"cd", fmt::format("./{}/figures", out)}) +
                                           " && rm *.svg && gnuplot *.gp && cat *.svg");
    CHECK(drawn.code == 0);
    if (in_figures) CHECK_HAS(drawn.out, replace_all(one_line(name), "<", "&lt;"));
  }
  CHECK(shell(folder, "find . -name x").out.empty());
}

TEST_CASE("A gnuplot without cairo still draws SVG", "[cli]") {
  const Scratch folder;
  // This one is asked for a terminal that no gnuplot has, wherever a script says pdfcairo.
  folder.write("bin/gnuplot",
               "#!/bin/sh\nsed -i s/pdfcairo/absent/g *.gp\nPATH=${PATH#*:} exec gnuplot\n");
  const Output output = shell(
      folder, "chmod +x bin/gnuplot && PATH=$PWD/bin:$PATH genbound verify control.true --out r");
  CHECK((output.code == 0 && !has(output.err, "gnuplot")));
  CHECK(shell(folder, "ls r/figures").out ==
        "01-control.true.dat\n01-control.true.gp\n01-control.true.svg\n");
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "data:image/svg+xml");
}
