// Any bytes must load as a data set, as a table of runs and as a stream, or be refused with a
// message.

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "io/encoding.hpp"
#include "io/table/row_filter.hpp"
#include "io/table/table_stream.hpp"
#include "sim/table/features.hpp"

using namespace genbound;

namespace {

void unless_refused(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError&) {
    // Refusing is fine.
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  unless_refused([&] {
    const Table table(to_utf8(std::string(data, data + size), "fuzz.csv"), "fuzz.csv");
    unless_refused([&] { prepare_dataset(table, {table.names().back()}); });
    const std::string condition = fmt::format("{}={}", table.names()[0], table.cell(0, 0));
    read_column(table, table.names().size() - 1, select_rows(table, {condition}));
  });

  const int file = memfd_create("fuzz", 0);
  if (pwrite(file, data, size, 0) < 0) __builtin_trap();
  unless_refused([&] {
    TableStream stream(file, "fuzz", DecimalMark::unknown, [](const Table&) { return true; });
    while (const auto piece = stream.next()) piece->numbers(0);
  });
  close(file);
  return 0;
}
