#include "deep/cpu/cpu.hpp"

#include <algorithm>

#include "base/machine.hpp"
#include "deep/cpu/convolution.hpp"
#include "deep/cpu/steps.hpp"

namespace genbound::deep {
namespace {

class Steps : public Executable {
 public:
  Steps(const Program& program, cpu::Context& context) {
    for (const Operation& operation : program)
      steps_.push_back(
          std::visit([&](const auto& op) { return cpu::plan(op, context); }, operation));
  }

  void run() override {
    for (const cpu::Step& step : steps_) step();
  }

 private:
  std::vector<cpu::Step> steps_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const BackendOptions& options) : context_{options} {}

  void* allocate(std::size_t bytes) override { return blocks_.emplace_back(bytes).data(); }
  void upload(void* device, const void* host, std::size_t bytes) override {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    upload(host, device, bytes);
  }
  std::unique_ptr<Executable> compile(const Program& program) override {
    return std::make_unique<Steps>(program, context_);
  }

 private:
  cpu::Context context_;
  std::vector<cpu::Block> blocks_;
};

class CpuDevice : public Device {
 public:
  DeviceFacts facts() const override {
    return {"cpu", processor_name(), cpu::library_version(), cpu::has_native_bf16(),
            usable_memory()};
  }
  std::unique_ptr<Backend> open(const BackendOptions& options) override {
    return std::make_unique<CpuBackend>(options);
  }
};

}  // namespace

std::shared_ptr<Device> cpu_device() {
  return std::make_shared<CpuDevice>();
}

}  // namespace genbound::deep
