#include "deep/selftest/fixture.hpp"

#include "deep/bfloat16.hpp"

namespace genbound::deep {

void* Fixture::map(std::size_t size, Holds role, float lo) {
  return add(size, precision_ == Precision::bf16, role, lo);
}

float* Fixture::floats(std::size_t size, Holds role, float lo) {
  return static_cast<float*>(add(size, false, role, lo));
}

void* Fixture::add(std::size_t size, bool is_bf16, Holds role, float lo) {
  std::vector<float> values(size);
  for (float& value : values) value = lo + static_cast<float>(2 * random_.uniform());
  void* device =
      is_bf16 ? static_cast<void*>(holding(std::vector<Bfloat16>(values.begin(), values.end())))
              : holding(values);
  buffers_.push_back({device, size, is_bf16, role});
  return device;
}

std::vector<Fixture::Contents> Fixture::run(const Program& program) {
  const auto executable = backend_->compile(program);
  executable->run();
  std::vector<Contents> all;
  for (const auto& [device, size, is_bf16, role] : buffers_) {
    if (role == Holds::scratch) continue;
    if (is_bf16) {
      const auto halves = backend_->get(static_cast<const Bfloat16*>(device), size);
      all.push_back({role, std::vector<float>(halves.begin(), halves.end())});
    } else {
      all.push_back({role, backend_->get(static_cast<const float*>(device), size)});
    }
  }
  return all;
}

}  // namespace genbound::deep
