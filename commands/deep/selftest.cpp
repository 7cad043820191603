#include "commands/deep/selftest.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/deep/inputs.hpp"

namespace genbound::commands {

Options SelftestRequest::options() {
  return {
      device_option(device),
      {.name = "--short",
       .help = "Only what runs before the first training on a new GPU",
       .field = &brief,
       .excludes = {"--large"}},
      {"--large", "", "Also whole networks at batch 256, eight at once; for a real GPU", &large},
      threads_option("Threads to use (default: all cores)")};
}

SelftestResult execute(const SelftestRequest& request, const Context& context) {
  using deep::Extent;
  const Extent extent = request.brief   ? Extent::brief
                        : request.large ? Extent::large
                                        : Extent::whole;
  Run run("selftest", request, in_words(request, {"deep", "selftest"}), context);
  const deep::DeviceChoice choice = deep::choose_devices(request.device.value_or("auto"));
  run.start(Run::Saving::never);

  SelftestResult result;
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
      result.checks.push_back(check);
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
  result.output = run.finish({{"passed", failures == 0}, {"devices", devices}}, table,
                             failures == 0 ? done : check_failed);
  return result;
}

Command deep_selftest_command() {
  return taking(SelftestRequest(),
                {.name = "selftest",
                 .summary = "Test a device's operations and whole steps against plain CPU code",
                 .examples = {"genbound deep selftest --device cuda --large"}});
}

}  // namespace genbound::commands
