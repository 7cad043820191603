#include <fmt/format.h>

#include "base/text.hpp"
#include "io/files.hpp"
#include "tests/deep/support.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

const std::string list_with_checksums = "find r -type f | sort | xargs cksum";

/// Runs the command until `condition` holds, and then sends the signal. A script's background jobs
/// ignore Ctrl-C, so `env` undoes that.
Output signalled(const Scratch& folder, const std::string& command, const std::string& condition,
                 const std::string& signal) {
  return shell(folder, fmt::format("env --default-signal=INT {} & job=$!\n"
                                   "until {} || ! kill -0 $job; do sleep 0.02; done\n"
                                   "kill -{} $job; wait $job",
                                   command, condition, signal));
}

/// Root may write anywhere, unless it gives up that power.
const std::string as_a_user =
    "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override --inh-caps=-all) ";

}  // namespace

TEST_CASE("An interrupted run says how to go on, and leaves the earlier result whole",
          "[cli][long]") {
  const Scratch folder;
  // The same command replaces its own result, so it is the one that could damage it.
  const std::string command = "genbound simulate sgd --trials 20000 --threads 1 --out r";
  REQUIRE(shell(folder, command).code == 0);
  const std::string before = shell(folder, list_with_checksums).out;
  const auto [signal, code] =
      GENERATE(table<std::string, int>({{"INT", 130}, {"TERM", 143}, {"KILL", 137}}));
  const std::string is_computing = "[ $(cut -d' ' -f14 /proc/$job/stat) -ge 10 ]";
  const Output output = signalled(folder, command, is_computing, signal);
  CHECK(output.code == code);
  CHECK(has(output.err, "interrupted. Earlier results are whole. The same command starts again.") ==
        (signal != "KILL"));
  CHECK(shell(folder, list_with_checksums).out == before);
  CHECK(shell(folder, command).code == 0);
  CHECK(shell(folder, list_with_checksums).out != before);  // its time differs
}

TEST_CASE("A result is saved even if nobody reads the output, which is an error", "[cli]") {
  const Scratch folder;
  // More than a pipe holds, so the write is sure to fail.
  const Output piped = shell(folder,
                             "{ genbound verify classic.hoeffding --set \"n=$(seq -s, 20)\" --json "
                             "--out r; echo $? >code; } | head -1");
  CHECK(read_text(folder.path() / "code") == "3\n");
  CHECK_HAS(piped.err, "cannot write to standard output");
  CHECK(Json::parse(read_text(folder.path() / "r/result.json"))["claims"][0]["verdict"] == "holds");
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "classic.hoeffding");

  for (const char* command :
       {"--version", "--help", "claims", "claims --json", "completion bash", "report r",
        "simulate control --out s", "verify control.false --out v"}) {
    INFO(command);
    const Output full = shell(folder, fmt::format("genbound {} >/dev/full", command));
    CHECK(full.code == 3);
    CHECK_HAS(full.err, "cannot write to standard output");
  }
}

TEST_CASE("An interrupted training names its checkpoints, and finds them", "[cli]") {
  const Scratch folder;
  write_cifar10(folder.path() / "data", synthetic_images(10, 10));
  const std::string train =
      "GENBOUND_CHECKPOINT_SECONDS=0 genbound deep train --data data --model mlp:4 --lr 0.001 "
      "--epochs 1e6 --noise-repeats 0 --device cpu --out r";
  const Output first = signalled(folder, train, "[ -f r/checkpoints/real.safetensors ]", "INT");
  CHECK_HAS(first.err, "The checkpoints in r are whole, and the same command goes on from there");
  CHECK_FALSE(has(first.err, "going on"));
  CHECK_HAS(signalled(folder, train, "grep -q 'going on' .err", "KILL").err,
            "going on from the checkpoints in r");
}

TEST_CASE("Stopped while it draws, a run has saved its result", "[cli]") {
  const Scratch folder;
  folder.write("slow/gnuplot", "#!/bin/sh\ntouch \"$MARK\"\nsleep 2\n");
  shell(folder, "chmod +x slow/gnuplot");
  const Output output = signalled(
      folder,
      "PATH=slow:$PATH TMPDIR=$PWD MARK=$PWD/drawing genbound verify control.true --out ./-r",
      "[ -f drawing ]", "INT");
  const std::string advice = "The results are saved; to finish the report, run: ";
  REQUIRE(has(output.err, advice));
  CHECK(shell(folder, output.err.substr(output.err.find(advice) + advice.size())).code == 0);
  CHECK_HAS(read_text(folder.path() / "-r/report.html"), "data:image/svg+xml");
}

TEST_CASE("A full disk leaves the earlier result whole", "[cli]") {
  const Scratch folder;
  REQUIRE(shell(folder, "genbound verify control.true --out r").code == 0);
  const std::string before = shell(folder, list_with_checksums).out;
  // A limit on the size of files fails a write as a full disk does. LLVM's OpenMP needs 2 blocks.
  for (const char* command : {"verify control.true --out r", "report r"}) {
    const Output output =
        shell(folder, fmt::format("ulimit -f 2; genbound {} >/dev/null", command));
    CHECK(output.code == 3);
    CHECK_HAS(output.err, "free some space, or choose another folder with --out");
    CHECK(shell(folder, list_with_checksums).out == before);
  }
}

TEST_CASE("A read-only folder is refused before the work, and can be reported elsewhere", "[cli]") {
  const Scratch folder;
  REQUIRE(shell(folder, "genbound verify control.true --out r && chmod -R a-w r").code == 0);
  const std::string before = shell(folder, list_with_checksums).out;
  for (const char* command : {"simulate sgd --trials 1e12 --out r/next", "report r"}) {
    const Output output = shell(folder, fmt::format("{}genbound {}", as_a_user, command));
    CHECK(output.code == 2);
    CHECK_HAS(output.err, "make it writable, or choose another folder with --out");
  }
  CHECK(shell(folder, as_a_user + "genbound report r --out copy").code == 0);
  CHECK_HAS(read_text(folder.path() / "copy/report.html"), "control.true");
  CHECK_HAS(shell(folder, "genbound report r --out copy").err, "is not empty");
  CHECK(shell(folder, list_with_checksums).out == before);
  shell(folder, "chmod -R u+w r");
}
