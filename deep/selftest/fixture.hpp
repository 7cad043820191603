#pragma once

#include "deep/backend.hpp"
#include "deep/random.hpp"

namespace genbound::deep {

/// Random buffers on a backend. Two fixtures that are asked for the same hold the same values, and
/// after a program all are compared: inputs too, which must not have changed.
class Fixture {
 public:
  /// A ReLU that rounding tips the other way moves a `gradient` by a whole element.
  enum class Holds { value, gradient, scratch };
  struct Contents {
    Holds role;
    std::vector<float> values;
  };

  Fixture(Device& device, const BackendOptions& options)
      : backend_(device.open(options)), precision_(options.precision) {}

  /// Uniform from `lo` to `lo` + 2.
  void* map(std::size_t size, Holds role = Holds::value, float lo = -1);
  float* floats(std::size_t size, Holds role = Holds::value, float lo = -1);
  /// Not compared.
  template <class T>
  T* holding(const std::vector<T>& values) {
    T* device = backend_->array<T>(values.size());
    backend_->put(device, values);
    return device;
  }
  template <class T>
  T* below(std::size_t size, std::size_t limit) {
    std::vector<T> values(size);
    for (T& value : values) value = static_cast<T>(random_.below(limit));
    return holding(values);
  }

  std::vector<Contents> run(const Program& program);

 private:
  struct Buffer {
    void* device;
    std::size_t size;
    bool is_bf16;
    Holds role;
  };
  void* add(std::size_t size, bool is_bf16, Holds role, float lo);

  std::unique_ptr<Backend> backend_;
  Precision precision_;
  Random random_{1, Purpose::weights};
  std::vector<Buffer> buffers_;
};

}  // namespace genbound::deep
