// `ref` on logs that are not plain tables.

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/files.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

TEST_CASE("A printed log is named, with a command that converts it", "[cli]") {
  const std::string form = GENERATE(
      "Starting\nEpoch 1/2\n9/9 - 2s - loss: 3.0 - val_loss: 7\nEpoch 2/2\n9/9 - 2s - loss: @ - "
      "val_loss: 7\n",
      "{'loss': 3.0, 'epoch': 1.0}\n{'eval_loss': 7}\n{'loss': @, 'epoch': 2.0}\n",
      "[1, 200] Loss: 3.0\n[2, 200] Loss: @\n[2] val loss: 7\n",
      "epoch=1,val_loss=7,train/loss=3\nepoch=2,val_loss=7,train/loss=@\n",
      "iter 1 loss 3e+00\niter 2 loss @\n");
  INFO(form);
  const Scratch folder;
  for (const auto& [name, last] : {std::pair{"it's real", "5.0e-01"}, {"random", "2"}}) {
    folder.write(name, replace_all(form, "@", last));
    const Output output =
        shell(folder, shell_command({"genbound", "ref", "--signal", name, "--noise", name}));
    REQUIRE((output.code == 2 && has(output.err, "free text") && has(output.err, "(echo")));
    shell(folder, output.err.substr(output.err.find("(echo")));
    folder.write(fmt::format("{}.csv", last), read_text(folder.path() / "loss.csv"));
  }
  CHECK(json_of(folder, "genbound ref --signal 5.0e-01.csv --noise 2.csv")["ref_no_init"] == 0.25);
}

TEST_CASE("An event file, or its folder, is named", "[cli]") {
  const Scratch folder;
  folder.write("run/events", '\x18' + std::string(20, '\0') + "\x1A\x0D" + "brain.Event:2");
  for (const char* path : {"run", "run/events"}) {
    const Output output = shell(folder, fmt::format("genbound ref --signal {0} --noise {0}", path));
    CHECK((output.code == 2 && has(output.err, "TensorBoard event file") &&
           has(output.err, "tbparse")));
  }
}

TEST_CASE("A log may be piped, gzipped or Markdown, and its notes reach the report", "[cli]") {
  const Scratch folder;
  folder.write(
      "a.md",
      "| run | step | loss |\n|---|--:|--:|\n| a | 49 | 3 |\n| a | 99 | 0.5 |\n| b | 99 | 9 |\n");
  folder.write("b.csv", "run,step,loss\nc,49,3\nc,99,2\n");
  const Json result = json_of(folder,
                              "gzip b.csv && cat a.md | genbound ref --signal - --noise b.csv.gz "
                              "--where run=a --where run=c --out r");
  CHECK(result["ref_no_init"] == 0.25);
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "one minibatch");
}
