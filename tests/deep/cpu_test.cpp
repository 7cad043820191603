#include "deep/cpu/cpu.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <thread>

#include "base/threads.hpp"
#include "deep/bfloat16.hpp"
#include "deep/reference.hpp"
#include "tests/catch.hpp"

using namespace genbound;
using namespace genbound::deep;

namespace {

using Results = std::map<std::string, std::vector<float>>;

/// Seeded arrays on a backend, which can all be read back by name.
class Bench {
 public:
  Bench(Device& device, const BackendOptions& options)
      : backend_(device.open(options)), bf16_(options.precision == Precision::bf16) {}

  float* floats(const std::string& name, std::size_t size, float centre = 0, float spread = 1) {
    return static_cast<float*>(filled(name, size, centre, spread, false));
  }
  void* map(const std::string& name, const MapShape& shape, float centre = 0) {
    return filled(name, shape.size(), centre, 1, bf16_);
  }
  std::unique_ptr<Executable> compile(const Program& program) { return backend_->compile(program); }

  Results results() const {
    Results all;
    for (const auto& [name, array] : arrays_) {
      if (!array.bf16) {
        all[name] = backend_->get(static_cast<float*>(array.data), array.size);
        continue;
      }
      for (const Bfloat16 value : backend_->get(static_cast<Bfloat16*>(array.data), array.size))
        all[name].push_back(static_cast<float>(value));
    }
    return all;
  }

 private:
  struct Array {
    void* data;
    std::size_t size;
    bool bf16;
  };

  void* filled(const std::string& name, std::size_t size, float centre, float spread, bool bf16) {
    std::vector<float> values(size);
    for (float& value : values)
      value = centre + spread * (static_cast<float>(random_()) * 0x1p-31F - 1);
    void* data = backend_->allocate(size * (bf16 ? 2 : 4));
    if (bf16) {
      backend_->put(static_cast<Bfloat16*>(data),
                    std::vector<Bfloat16>(values.begin(), values.end()));
    } else {
      backend_->put(static_cast<float*>(data), values);
    }
    arrays_[name] = {data, size, bf16};
    return data;
  }

  std::unique_ptr<Backend> backend_;
  bool bf16_;
  std::mt19937 random_{1};
  std::map<std::string, Array> arrays_;
};

struct Case {
  ConvShape shape;
  Statistics statistics = Statistics::tracked;
  bool bias = false;
  bool shortcut = false;
  bool relu = false;
  bool has_dx = true;
  bool adds_to_dx = false;
  float input_mean = 0.3F;

  std::string text() const {
    return fmt::format("{}×{}×{}×{} to {}, kernel {}, stride {}, shortcut {}, relu {}",
                       shape.in.count, shape.in.height, shape.in.width, shape.in.channels,
                       shape.out_channels, shape.kernel, shape.stride, shortcut, relu);
  }
};

Case random_case(std::mt19937& random) {
  const auto one_of = [&](const std::vector<int>& options) {
    return options[random() % options.size()];
  };
  const auto coin = [&] { return random() % 2 == 0; };
  const std::vector sides{1, 2, 3, 4, 5, 7, 8, 14};
  const MapShape in{one_of({1, 2, 5, 19}), one_of(sides), one_of(sides),
                    one_of({1, 3, 8, 16, 24, 32})};
  Case drawn{{in, in.channels, one_of({8, 16, 24, 48}), one_of({1, 3, 3, 3}), one_of({1, 1, 2})}};
  // Batch norm cancels a filter's scale, so one with a single weight in use has no gradient.
  if (in.channels == 1) {
    drawn.shape.kernel = 3;
    drawn.shape.in.width += 2;
  }
  // Batch norm over a few values magnifies rounding without limit.
  while (drawn.shape.out().pixels() < 8) ++drawn.shape.in.count;
  drawn.statistics = static_cast<Statistics>(one_of({0, 1, 2, 2, 2}));
  drawn.bias = coin();
  drawn.shortcut = coin();
  drawn.relu = coin();
  drawn.has_dx = one_of({true, true, true, false});
  drawn.adds_to_dx = drawn.has_dx && coin();
  return drawn;
}

Program layer_program(const Case& layer, Bench& bench) {
  const ConvShape& shape = layer.shape;
  const std::size_t channels = shape.out_channels;
  const ConvNorm forward{shape,
                         bench.map("x", shape.in, layer.input_mean),
                         bench.floats("filter", shape.filter_size()),
                         layer.bias ? bench.floats("bias", channels) : nullptr,
                         bench.floats("gamma", channels),
                         bench.floats("beta", channels),
                         bench.floats("running mean", channels),
                         bench.floats("running variance", channels, 2),
                         layer.statistics,
                         layer.shortcut ? bench.map("shortcut", shape.out()) : nullptr,
                         layer.relu,
                         bench.map("z", shape.out()),
                         bench.floats("moments", 4 * channels),
                         bench.map("y", shape.out())};
  if (layer.statistics == Statistics::running) return {forward};
  return {forward,
          ConvNormBackward{forward, bench.map("dy", shape.out()),
                           layer.has_dx ? bench.map("dx", shape.in) : nullptr, layer.adds_to_dx,
                           bench.floats("d filter", shape.filter_size()),
                           bench.floats("d gamma", channels), bench.floats("d beta", channels)}};
}

using Builder = std::function<Program(Bench&)>;

Results results_of(Device& device, const BackendOptions& options, const Builder& build) {
  Bench bench(device, options);
  bench.compile(build(bench))->run();
  Results results = bench.results();
  results.erase("z");  // It is the backend's own.
  return results;
}

/// Each array must be within `tolerance` of the reference's, relative to its length.
void check_against_reference(const Builder& build, Precision precision, double tolerance) {
  const Results expected = results_of(*reference_device(), {precision}, build);
  for (const Kernels kernels : {Kernels::fastest, Kernels::library, Kernels::plain}) {
    const Results actual = results_of(*cpu_device(), {precision, kernels}, build);
    for (const auto& [name, values] : expected) {
      const std::vector<float>& ours = actual.at(name);
      double error = 0;
      double length = 0;
      for (std::size_t i = 0; i < values.size(); ++i) {
        error += std::pow(ours[i] - values[i], 2);
        length += std::pow(values[i], 2);
      }
      INFO(name << " with kernels " << static_cast<int>(kernels) << ", to " << tolerance);
      REQUIRE(std::sqrt(error) <= tolerance * std::sqrt(length));
    }
  }
}

void check_layer(const Case& layer, Precision precision, double tolerance) {
  INFO(layer.text());
  check_against_reference([&](Bench& bench) { return layer_program(layer, bench); }, precision,
                          tolerance);
}

/// Pools of odd sides, and a dense layer of several blocks.
Program pools_and_dense(Bench& bench) {
  const MapShape in{5, 7, 3, 24};
  const MaxPool pool{in, bench.map("pool x", in), bench.map("pool y", {5, 4, 2, 24})};
  const Dense dense{260,
                    130,
                    10,
                    bench.floats("dense x", 33800),
                    bench.floats("weight", 1300),
                    bench.floats("dense bias", 10),
                    true,
                    bench.floats("dense y", 2600)};
  return {pool,
          MaxPoolBackward{pool, bench.map("pool dy", pool.out()), bench.map("pool dx", in)},
          AveragePool{in, pool.x, bench.floats("average", 120)},
          AveragePoolBackward{in, bench.floats("d average", 120), bench.map("average dx", in)},
          dense,
          DenseBackward{dense, bench.floats("z", 2600), bench.floats("dense dx", 33800),
                        bench.floats("d weight", 1300), bench.floats("d bias", 10)}};
}

}  // namespace

TEST_CASE("the CPU's convolution layers match the reference on random shapes", "[deep][cpu]") {
  std::mt19937 random(4);
  for (int trial = 0; trial < 120; ++trial) {
    const Case layer = random_case(random);
    check_layer(layer, Precision::fp32, 2e-5);
    if (trial % 2 == 0) check_layer(layer, Precision::bf16, 1e-2);
  }
}

TEST_CASE("the CPU's layers match the reference on wide layers and long batches", "[deep][cpu]") {
  for (const ConvShape& shape :
       {ConvShape{{3, 4, 4, 128}, 128, 128, 3, 1}, ConvShape{{3, 4, 4, 128}, 128, 136, 3, 2},
        ConvShape{{37, 28, 28, 8}, 8, 8, 3, 1}})
    check_layer({shape}, Precision::fp32, 2e-5);
}

TEST_CASE("a large mean does not swamp the CPU's batch variance", "[deep][cpu]") {
  // Plain fp32 sums of squares would leave no digit of it.
  check_layer({.shape = {{8, 8, 8, 8}, 8, 8, 1, 1}, .has_dx = false, .input_mean = 1000},
              Precision::fp32, 2e-2);
}

TEST_CASE("the CPU's pools and dense layers match the reference", "[deep][cpu]") {
  check_against_reference(pools_and_dense, Precision::fp32, 1e-5);
  check_against_reference(pools_and_dense, Precision::bf16, 1e-5);
}

TEST_CASE("the CPU gives the same bytes on any threads, and beside other work", "[deep][cpu]") {
  const BackendOptions options{GENERATE(Precision::fp32, Precision::bf16),
                               GENERATE(Kernels::fastest, Kernels::library)};
  const int stride = GENERATE(1, 2);
  const auto results_on = [&](int threads) {
    Bench bench(*cpu_device(), options);
    Program program =
        layer_program({.shape = {{41, 18, 18, 16}, 16, 24, 3, stride}, .relu = true}, bench);
    for (const Operation& operation : pools_and_dense(bench)) program.push_back(operation);
    const auto executable = bench.compile(program);
    set_thread_count(threads);
    executable->run();
    set_thread_count(1 + threads % 3);
    executable->run();
    return bench.results();
  };
  std::array<Results, 3> results;
  std::array<std::thread, 3> runs;
  for (int i = 0; i < 3; ++i) runs[i] = std::thread([&, i] { results[i] = results_on(i + 1); });
  for (std::thread& run : runs) run.join();
  CHECK((results[0] == results[1] && results[0] == results[2]));
}

TEST_CASE("the CPU flushes denormals, and leaves its caller's settings alone", "[deep][cpu]") {
  const auto backend = cpu_device()->open({});
  constexpr int images = 64;
  auto* maps = backend->array<float>(images * 8UL);
  auto* averages = backend->array<float>(images * 8UL);
  const volatile float tiny = 1e-40F;
  backend->put(maps, std::vector(images * 8UL, float{tiny}));
  const int threads = thread_count();
  backend->compile({AveragePool{{images, 1, 1, 8}, maps, averages}})->run();
  CHECK(thread_count() == threads);
  CHECK(tiny * 2 > 0);
#if defined(__x86_64__)
  CHECK(backend->get(averages, images * 8UL) == std::vector(images * 8UL, 0.0F));
#endif
}
