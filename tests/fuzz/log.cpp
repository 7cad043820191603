// Any bytes must give REF against themselves as a log, and errors as a log of predictions, or be
// refused with a message.

#include "base/error.hpp"
#include "commands/retrain/loss_stream.hpp"
#include "io/encoding.hpp"
#include "measure/logs/log_ref.hpp"

using namespace genbound;
using commands::LossReader;
using commands::LossStream;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const LogFile log = parse_log(to_utf8(std::string(data, data + size), "fuzz.log"), "fuzz.log");
    ref_from_logs(loss_curves({log, log}, "", ""), {});
  } catch (const InputError&) {
    // Refusing is fine.
  }
  try {
    const Table table = parse_rows(to_utf8(std::string(data, data + size), "fuzz.log"), "fuzz.log");
    const LossStream stream{.columns = {table.names().back()},
                            .range = unit_interval,
                            .label = table.names()[table.names().size() / 2]};
    LossReader(stream).values(table);
  } catch (const InputError&) {
    // Likewise.
  }
  return 0;
}
