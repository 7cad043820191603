// The commands as C++ functions, without the program.

#include <csignal>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "commands/claims/falsify.hpp"
#include "commands/claims/verify.hpp"
#include "commands/retrain/plan.hpp"
#include "commands/simulate.hpp"
#include "io/result_folder.hpp"
#include "sim/registry.hpp"
#include "tests/support.hpp"

namespace genbound::commands {
namespace {

using test::Scratch;

Json without_timings(Json document) {
  document.erase("elapsed_seconds");
  document.erase("trials_per_second");
  return document;
}

void for_each_command(const Command& command, const std::function<void(const Command&)>& visit) {
  if (command.run) visit(command);
  for (const Command& inner : command.subcommands) for_each_command(inner, visit);
}

}  // namespace

TEST_CASE("A request gives what its command line does", "[commands]") {
  const Scratch folder;
  VerifyRequest request;
  request.ids = {"classic.hoeffding"};
  request.set = {"n=10", "epsilon=0.2"};
  request.alpha = 0.05;
  request.seed = 3;
  const VerifyResult result = execute(request, {});
  CHECK(result.verification.value().claims.at(0).verdict() == Verdict::holds);
  CHECK(result.output.folder.empty());
  const Json& document = result.output.answer.document;
  CHECK(document["command"] ==
        "genbound verify classic.hoeffding --set n=10 --set epsilon=0.2 --alpha 0.05 --seed 3");
  CHECK(without_timings(document) == without_timings(test::json_of(folder, document["command"])));

  SimulateRequest simulation;
  simulation.simulator = find_simulator("online");
  simulation.parameters = test::parameters("learner=fixed n=7");
  simulation.trials = 50;
  const Json means = execute(simulation, {}).output.answer.document;
  CHECK(means["params"]["n"] == 7);
  CHECK(without_timings(means) == without_timings(test::json_of(folder, means["command"])));
}

TEST_CASE("A request is checked as its flags are", "[commands]") {
  VerifyRequest request;
  request.alpha = 2;
  CHECK_FAILS(execute(request, {}), "--alpha is '2', but must be");
  request.alpha = 0.01;
  request.statement = "E[x] <= 1";
  CHECK_FAILS(execute(request, {}), "--statement needs --samples");
  CHECK_FAILS(fill(request.options(), {{"--seeds", "1"}}), "did you mean '--seed'?");

  SimulateRequest simulation;
  CHECK_FAILS(execute(simulation, {}), "needs a simulator");
  simulation.simulator = find_simulator("sgd");
  simulation.parameters = test::parameters("step=3");
  CHECK_FAILS(execute(simulation, {}), "unknown option --step; did you mean '--steps'?");
}

TEST_CASE("Only an option that takes a list may be repeated", "[commands]") {
  const Scratch folder;
  const test::Output twice = test::shell(folder, "genbound verify --seed 1 --alpha 0.1 --seed 2");
  CHECK(twice.code == 2);
  CHECK_HAS(twice.err, "--seed is given more than once");
  const auto request = from_words(VerifyRequest(), {{"--set", "n=1"}, {"--set", "n=2"}});
  CHECK(request.set == Texts{"n=1", "n=2"});
}

TEST_CASE("A request keeps its spelling until it is changed", "[commands]") {
  PlanRequest request = from_words(PlanRequest(), {{"--n", "1e3"}, {"--epsilon", ".10"}});
  CHECK(in_words(request, {"plan"}).command_line() == "genbound plan --n 1e3 --epsilon .10");
  request.n = 20;
  CHECK(in_words(request, {"plan"}).command_line() == "genbound plan --n 20 --epsilon 0.1");
}

TEST_CASE("A result is saved before it is shown, and the process is left as it was", "[commands]") {
  const Scratch folder;
  const int threads = thread_count();
  std::signal(SIGPIPE, SIG_DFL);
  VerifyRequest request;
  request.ids = {"classic.hoeffding"};
  request.out = (folder.path() / "out").string();
  request.threads = threads + 1;
  Context context;
  Json saved;
  context.show = [&](const Answer&) { saved = read_result(*request.out); };
  const Output output = execute(request, context).output;
  CHECK(saved == output.answer.document);
  CHECK(std::filesystem::exists(output.folder / "report.html"));
  CHECK(thread_count() == threads);
  CHECK(std::signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

TEST_CASE("A command stops when it is cancelled", "[commands]") {
  int reports = 0;
  Context context;
  context.progress = [&](const std::string&, double) { ++reports; };
  context.is_cancelled = [&] { return reports == 3; };
  FalsifyRequest request;
  request.id = "classic.hoeffding";
  CHECK_THROWS_AS(execute(request, context), Cancelled);
  CHECK(reports == 3);
}

TEST_CASE("Off their own grids, the tracking claims run only if they are named", "[commands]") {
  const auto tracks = [](const VerifyRequest& request) {
    const Context context;
    Run run("verify", request, {}, context);
    const std::vector<Claim> claims = request.chosen_claims(run);
    return std::any_of(claims.begin(), claims.end(),
                       [](const Claim& claim) { return claim.id == "tracking.sgd-size"; });
  };
  VerifyRequest request;
  CHECK(tracks(request));
  request.data.file = "table.csv";
  CHECK(!tracks(request));
  request.ids = {"tracking"};
  CHECK(tracks(request));
}

TEST_CASE("Every option has a field, and its rules name options of its command", "[commands]") {
  std::size_t commands = 0;
  for_each_command(program_command(), [&](const Command& command) {
    ++commands;
    for (const Option& option : command.options) {
      CAPTURE(command.name, option.name);
      CHECK(find_named(command.options, option.name) == &option);
      CHECK(option.field.index() != 0);
      CHECK(option.value.empty() == std::holds_alternative<bool*>(option.field));
      for (const Texts& others : {option.needs, option.excludes}) {
        for (const std::string& other : others)
          CHECK(find_named(command.options, other) != nullptr);
      }
    }
  });
  CHECK(commands >= 15);
}

TEST_CASE("A front end can spell the options in a message", "[commands]") {
  VerifyRequest request;
  const auto in_python = [&](const std::string& message) {
    return respelled(message, request.options(),
                     [](const std::string& name) { return replace_all(name, "-", "_") + '='; });
  };
  CHECK(in_python("--samples does not go with --max-trials") ==
        "samples= does not go with max_trials=");
  CHECK(in_python("the table's column 'a --set b' is gone (--features brings it back)") ==
        "the table's column 'a --set b' is gone (features= brings it back)");
  CHECK(in_python("use --array=0-7 or --out, and run: genbound report --out x") ==
        "use --array=0-7 or out=, and run: genbound report --out x");
}

}  // namespace genbound::commands
