// Any bytes must give REF against themselves as a log, or be refused with a message.

#include "io/encoding.hpp"
#include "io/error.hpp"
#include "measure/log_ref.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const LogFile log = parse_log(to_utf8(std::string(data, data + size), "fuzz.log"), "fuzz.log");
    ref_from_logs(loss_curves({log, log}, "", ""), {});
  } catch (const InputError&) {
    // Refusing is fine.
  }
  return 0;
}
