#include "tests/support.hpp"

using namespace genbound::test;

TEST_CASE("bash completes commands, options, choices and claims", "[cli]") {
  const Scratch folder;
  folder.write("complete.bash",
               "source <(genbound completion bash)\nCOMP_WORDS=(genbound \"$@\") COMP_CWORD=$#\n"
               "_genbound genbound\necho \"${COMPREPLY[@]}\"\n");
  const auto [typed, offered] = GENERATE(table<std::string, std::string>({
      {"re", "report ref retrain"},
      {"retrain ''", "plan monitor"},
      {"deep train --noise-", "--noise-repeats --noise-epochs"},
      {"deep train --optimizer ad", "adam adamw"},
      {"falsify --json classic.ho", "classic.hoeffding"},
      {"verify --claims ''", ""},
  }));
  CHECK(shell(folder, "bash complete.bash " + typed).out == offered + '\n');
}
