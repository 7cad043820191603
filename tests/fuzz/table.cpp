// Any bytes must load as a data set or be refused with a message.

#include "io/encoding.hpp"
#include "io/error.hpp"
#include "io/features.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Table table(to_utf8(std::string(data, data + size), "fuzz.csv"), "fuzz.csv");
    prepare_dataset(table, {table.names().back()});
  } catch (const InputError&) {
    // Refusing is fine.
  }
  return 0;
}
