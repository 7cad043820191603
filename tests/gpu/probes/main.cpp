#include <cstdio>
#include <cstdlib>
#include <random>

#include "tests/gpu/probes/probe.hpp"

namespace genbound::probe {
namespace {

std::string chosen_mistake;

}  // namespace

bool wrong(const char* mistake) {
  return chosen_mistake == mistake;
}

void expect(bool condition) {
  if (condition) return;
  std::fputs("wrong result\n", stderr);
  std::_Exit(1);
}

cudaStream_t stream() {
  static cudaStream_t only = nullptr;
  if (only == nullptr) cudaStreamCreateWithFlags(&only, cudaStreamNonBlocking);
  return only;
}

std::vector<float> numbers(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 15) - 7;
  return values;
}

}  // namespace genbound::probe

int main(int count, char** words) {
  using namespace genbound::probe;
  Probes probes = kernel_probes();
  probes.merge(library_probes());
  if (count < 2 || !probes.contains(words[1])) return 2;
  if (count > 2) chosen_mistake = words[2];
  probes.at(words[1])();
}
