#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/deep.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::cli {
namespace {

ExitCode run_selftest(const Arguments& arguments) {
  using deep::Extent;
  arguments.exclude("--short", {"--large"});
  const Extent extent = arguments.has("--short")   ? Extent::brief
                        : arguments.has("--large") ? Extent::large
                                                   : Extent::whole;
  Run run("selftest", arguments);
  const deep::DeviceChoice choice =
      deep::choose_devices(arguments.choice("--device", {"auto", "cpu", "cuda"}));
  run.start(false);

  Json devices = Json::array();
  std::string table;
  std::size_t failures = 0;
  for (const auto& device : choice.devices) {
    const deep::DeviceFacts facts = device->facts();
    Json checks = Json::array();
    std::vector<std::vector<std::string>> rows{{"check", "error", "tolerance", "result"}};
    for (const deep::Check& check : deep::selftest(*device, extent)) {
      Json entry{{"name", check.name}, {"tolerance", check.tolerance}, {"passed", check.passed()}};
      put_number(entry, "error", check.error, "a result is not a number");
      checks.push_back(entry);
      rows.push_back({check.name, brief(check.error), brief(check.tolerance),
                      check.passed() ? "passed" : "FAILED"});
      failures += check.passed() ? 0 : 1;
    }
    devices.push_back({{"kind", facts.kind},
                       {"name", facts.name},
                       {"software", facts.software},
                       {"checks", checks}});
    table +=
        fmt::format("{} ({}; {})\n{}\n", facts.name, facts.software, choice.reason, aligned(rows));
  }
  table += failures == 0 ? "All checks passed.\n"
                         : fmt::format("{} FAILED.\n", counted(failures, "check"));
  run.finish({{"passed", failures == 0}, {"devices", devices}}, table);
  return failures == 0 ? done : check_failed;
}

}  // namespace

Command deep_selftest_command() {
  return {.name = "selftest",
          .summary = "Test a device's operations and whole steps against plain CPU code",
          .options = {device_option(),
                      {"--short", "", "Only what runs before the first training on a new GPU"},
                      {"--large", "",
                       "Also whole networks at batch 256, eight at once; for a real GPU"},
                      {"--threads", "N", "Threads to use (default: all cores)"},
                      json_option()},
          .examples = {"genbound deep selftest --device cuda --large"},
          .run = run_selftest};
}

}  // namespace genbound::cli
