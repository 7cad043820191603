#include "commands/doctor.hpp"

#include <fmt/format.h>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "check/claims/catalogue.hpp"
#include "check/verdict/verify.hpp"
#include "commands/run.hpp"
#include "deep/devices.hpp"
#include "reports/gnuplot.hpp"

namespace genbound::commands {

DoctorResult execute(const DoctorRequest& /*request*/, const Context& context) {
  const auto gnuplot = find_program("gnuplot");
  Settings settings;
  settings.progress = context.sink();
  const Verification controls = verify(select_claims(builtin_claims(), {"control"}), settings);
  std::vector<std::string> wrong;
  for (const ClaimResult& result : controls.claims) {
    if (result.is_surprise()) wrong.push_back(result.claim.id);
  }
  const deep::DeviceChoice choice = deep::choose_devices("auto");
  std::vector<std::string> gpus;
  for (const auto& device : choice.devices) {
    const deep::DeviceFacts facts = device->facts();
    if (facts.kind == "cuda") gpus.push_back(fmt::format("{} ({})", facts.name, facts.software));
  }

  Json json{{"version", version()},
            {"machine", machine_json()},
            {"threads", thread_count()},
            {"memory_bytes", json_number(usable_memory())},
            {"gnuplot", gnuplot ? Json(gnuplot->string()) : Json()},
            {"gpus", gpus},
            {"calibration", wrong.empty() ? "passed" : "failed"}};
  if (gpus.empty()) json["gpus_reason"] = choice.reason;
  const std::string table =
      aligned({{"genbound", std::string(version())},
               {"processor", fmt::format("{} ({})", processor_name(), system_name())},
               {"vector code", json["machine"]["simd"]},
               {"threads", std::to_string(thread_count())},
               {"memory", fmt::format("{:.1f} GiB", usable_memory() / (1U << 30U))},
               {"GPUs", gpus.empty() ? choice.reason : join(gpus, ", ")},
               {"gnuplot", gnuplot ? gnuplot->string()
                                   : fmt::format("missing: for figures, {}", gnuplot_advice)},
               {"calibration", wrong.empty()
                                   ? fmt::format("all {} planted controls got their known verdicts",
                                                 controls.claims.size())
                                   : "FAILED: " + join(wrong, ", ")}});
  return {answered({json, table}, context, wrong.empty() ? done : check_failed), gpus, wrong};
}

Command doctor_command() {
  return taking(
      DoctorRequest(),
      {.name = "doctor",
       .summary = "Describe this machine, and test the checker on claims whose truth is known",
       .examples = {"genbound doctor"}});
}

}  // namespace genbound::commands
