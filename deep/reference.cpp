#include "deep/reference.hpp"

#include <algorithm>
#include <cstring>
#include <list>

#include "base/cancel.hpp"
#include "base/machine.hpp"
#include "base/simd.hpp"
#include "deep/bfloat16.hpp"
#include "deep/formulas.hpp"

namespace genbound::deep {
namespace {

using Values = std::vector<double>;

std::size_t index_of(const MapShape& shape, int n, int row, int column) {
  return ((static_cast<std::size_t>(n) * shape.height + row) * shape.width + column) *
         shape.channels;
}

/// Calls `body(n, row, column)` for each pixel.
template <class Body>
void each_pixel(const MapShape& shape, Body&& body) {
  for (int n = 0; n < shape.count; ++n) {
    stop_if_cancelled();
    for (int row = 0; row < shape.height; ++row) {
      for (int column = 0; column < shape.width; ++column) body(n, row, column);
    }
  }
}

/// Calls `body(x, w, z)` with the indices of each product x·w that is added to z.
template <class Body>
void each_product(const ConvShape& shape, Body&& body) {
  const MapShape out = shape.out();
  const std::size_t taps = static_cast<std::size_t>(shape.kernel) * shape.kernel;
  each_pixel(out, [&](int n, int row, int column) {
    const std::size_t z = index_of(out, n, row, column);
    for (int tap = 0; tap < shape.kernel * shape.kernel; ++tap) {
      const int r = row * shape.stride + tap / shape.kernel - shape.kernel / 2;
      const int c = column * shape.stride + tap % shape.kernel - shape.kernel / 2;
      if (r < 0 || r >= shape.in.height || c < 0 || c >= shape.in.width) continue;
      const std::size_t x = index_of(shape.in, n, r, c);
      std::size_t w = tap;
      for (int k = 0; k < out.channels; ++k) {
        for (int i = 0; i < shape.filter_channels; ++i, w += taps) body(x + i, w, z + k);
      }
    }
  });
}

/// The mean of `term(i, c)` over the elements i of each channel c.
template <class Term>
Values channel_means(const MapShape& shape, Term&& term) {
  Values means(shape.channels);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    means[i % means.size()] += term(i, i % means.size()) / static_cast<double>(shape.pixels());
  }
  return means;
}

class Interpreter : public Executable {
 public:
  Interpreter(Program program, Precision precision)
      : program_(std::move(program)), precision_(precision) {}

  void run() override {
    for (const Operation& operation : program_)
      std::visit([this](const auto& op) { this->apply(op); }, operation);
  }

 private:
  double rounded(double value) const {
    const auto single = static_cast<float>(value);
    return precision_ == Precision::bf16 ? static_cast<float>(Bfloat16(single)) : single;
  }

  Values read(const void* map, std::size_t size) const {
    Values values(size);
    for (std::size_t i = 0; i < size; ++i) {
      values[i] = precision_ == Precision::bf16
                      ? static_cast<float>(static_cast<const Bfloat16*>(map)[i])
                      : static_cast<const float*>(map)[i];
    }
    return values;
  }

  void write(void* map, const Values& values, bool as_float = false) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (as_float || precision_ == Precision::fp32) {
        static_cast<float*>(map)[i] = static_cast<float>(values[i]);
      } else {
        static_cast<Bfloat16*>(map)[i] = Bfloat16(static_cast<float>(values[i]));
      }
    }
  }

  Values filter_of(const ConvNorm& op) const {
    Values filter(op.filter, op.filter + op.shape.filter_size());
    for (double& w : filter) w = rounded(w);
    return filter;
  }

  void apply(const LoadBatch& op) const {
    const MapShape& shape = op.shape;
    MapShape stored = shape;
    if (!op.flat) stored.channels = op.stored_channels;
    Values out(stored.size());
    each_pixel(shape, [&](int n, int row, int column) {
      const Crop crop = crop_of(op, n);
      const std::size_t source =
          index_of(shape, op.order[op.cursor->position + n], crop.source_row(row, shape.height),
                   crop.source_column(column, shape.width));
      for (int c = 0; c < shape.channels; ++c) {
        const std::size_t planar =
            index_of({0, shape.height, shape.width, 1}, n * shape.channels + c, row, column);
        out[op.flat ? planar : index_of(stored, n, row, column) + c] =
            normalised_pixel(op, op.images[source + c], c);
      }
    });
    write(op.out, out, op.flat);
  }

  void apply(const ConvNorm& op) const {
    const MapShape out = op.shape.out();
    const Values x = read(op.x, op.shape.in.size());
    const Values filter = filter_of(op);
    Values z(out.size());
    each_product(op.shape, [&](auto i, auto w, auto o) { z[o] += x[i] * filter[w]; });
    for (double& value : z) value = rounded(value);
    write(op.z, z);

    const Values mean = channel_means(out, [&](auto i, auto /*c*/) { return z[i]; });
    const Values variance =
        channel_means(out, [&](auto i, auto c) { return (z[i] - mean[c]) * (z[i] - mean[c]); });
    for (int c = 0; c < out.channels; ++c)
      settle_moments(op, c, static_cast<float>(mean[c]), static_cast<float>(variance[c]));

    Values y = op.shortcut != nullptr ? read(op.shortcut, z.size()) : Values(z.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      const std::size_t c = i % out.channels;
      y[i] += op.moments[c] * z[i] + op.moments[out.channels + c];
      if (op.relu && y[i] < 0) y[i] = 0;
    }
    write(op.y, y);
  }

  void apply(const ConvNormBackward& op) const {
    const ConvNorm& forward = op.forward;
    const MapShape out = forward.shape.out();
    const std::size_t channels = out.channels;
    const Values y = read(forward.y, out.size());
    Values g = read(op.dy, out.size());
    Values unit = read(forward.z, out.size());
    for (std::size_t i = 0; i < g.size(); ++i) {
      const float* moments = forward.moments + i % channels;
      unit[i] = (unit[i] - moments[2 * channels]) * moments[3 * channels];
      if (forward.relu && !(y[i] > 0)) g[i] = 0;
    }
    if (forward.shortcut != nullptr) write(op.dy, g);

    const Values mean = channel_means(out, [&](auto i, auto /*c*/) { return g[i]; });
    const Values along = channel_means(out, [&](auto i, auto /*c*/) { return g[i] * unit[i]; });
    for (std::size_t c = 0; c < channels; ++c) {
      op.d_beta[c] = static_cast<float>(mean[c] * static_cast<double>(out.pixels()));
      op.d_gamma[c] = static_cast<float>(along[c] * static_cast<double>(out.pixels()));
    }
    Values dz(g.size());
    for (std::size_t i = 0; i < g.size(); ++i) {
      const std::size_t c = i % channels;
      dz[i] = rounded(forward.moments[c] * (g[i] - mean[c] - unit[i] * along[c]));
    }

    const Values x = read(forward.x, forward.shape.in.size());
    const Values filter = filter_of(forward);
    Values dx = op.adds_to_dx ? read(op.dx, x.size()) : Values(x.size());
    Values d_filter(filter.size());
    each_product(forward.shape, [&](auto i, auto w, auto o) {
      dx[i] += dz[o] * filter[w];
      d_filter[w] += dz[o] * x[i];
    });
    if (op.dx != nullptr) write(op.dx, dx);
    write(op.d_filter, d_filter, true);
  }

  /// For each output, the index of the input that it takes.
  static std::vector<std::size_t> winners(const MaxPool& op, const Values& x) {
    std::vector<std::size_t> chosen(op.out().size());
    each_pixel(op.in, [&](int n, int row, int column) {
      for (int c = 0; c < op.in.channels; ++c) {
        const std::size_t i = index_of(op.in, n, row, column) + c;
        std::size_t& best = chosen[index_of(op.out(), n, row / 2, column / 2) + c];
        if ((row % 2 == 0 && column % 2 == 0) || x[i] > x[best]) best = i;
      }
    });
    return chosen;
  }

  void apply(const MaxPool& op) const {
    const Values x = read(op.x, op.in.size());
    Values y;
    for (const std::size_t i : winners(op, x)) y.push_back(x[i]);
    write(op.y, y);
  }

  void apply(const MaxPoolBackward& op) const {
    const auto chosen = winners(op.forward, read(op.forward.x, op.forward.in.size()));
    const Values dy = read(op.dy, chosen.size());
    Values dx(op.forward.in.size());
    for (std::size_t o = 0; o < dy.size(); ++o) dx[chosen[o]] = dy[o];
    write(op.dx, dx);
  }

  static std::size_t pooled_index(const MapShape& in, std::size_t i) {
    return i / (in.size() / in.count) * in.channels + i % in.channels;
  }

  void apply(const AveragePool& op) const {
    const Values x = read(op.x, op.in.size());
    Values y(static_cast<std::size_t>(op.in.count) * op.in.channels);
    for (std::size_t i = 0; i < x.size(); ++i)
      y[pooled_index(op.in, i)] += x[i] / op.in.height / op.in.width;
    write(op.y, y, true);
  }

  void apply(const AveragePoolBackward& op) const {
    Values dx(op.in.size());
    for (std::size_t i = 0; i < dx.size(); ++i)
      dx[i] = static_cast<double>(op.dy[pooled_index(op.in, i)]) / op.in.height / op.in.width;
    write(op.dx, dx);
  }

  static void apply(const Dropout& op) {
    for (std::size_t i = 0; i < op.size; ++i) op.values[i] *= dropout_factor(op, i);
  }

  static void apply(const Dense& op) {
    const std::size_t inputs = op.inputs;
    for (std::size_t o = 0; o < static_cast<std::size_t>(op.count) * op.outputs; ++o) {
      const std::size_t n = o / op.outputs;
      const std::size_t k = o % op.outputs;
      double sum = op.bias[k];
      for (std::size_t i = 0; i < inputs; ++i)
        sum += static_cast<double>(op.x[n * inputs + i]) * op.weight[k * inputs + i];
      op.y[o] = static_cast<float>(op.relu && sum < 0 ? 0 : sum);
    }
  }

  void apply(const DenseBackward& op) const {
    const Dense& forward = op.forward;
    const std::size_t inputs = forward.inputs;
    Values dx(inputs * forward.count);
    Values d_weight(inputs * forward.outputs);
    Values d_bias(forward.outputs);
    for (std::size_t o = 0; o < d_bias.size() * forward.count; ++o) {
      const std::size_t n = o / forward.outputs;
      const std::size_t k = o % forward.outputs;
      const double g = forward.relu && !(forward.y[o] > 0) ? 0 : op.dy[o];
      d_bias[k] += g;
      for (std::size_t i = 0; i < inputs; ++i) {
        dx[n * inputs + i] += g * forward.weight[k * inputs + i];
        d_weight[k * inputs + i] += g * forward.x[n * inputs + i];
      }
    }
    if (op.dx != nullptr) write(op.dx, dx, true);
    write(op.d_weight, d_weight, true);
    write(op.d_bias, d_bias, true);
  }

  static void apply(const Loss& op) {
    for (int n = 0; n < op.count; ++n) score_example(op, n);
  }

  static void apply(const Update& op) {
    for (std::size_t i = 0; i < op.size; ++i) update_parameter(op, op.steps[op.cursor->batch], i);
  }

  static void apply(const Advance& op) { advance(op); }

  Program program_;
  Precision precision_;
};

class ReferenceBackend : public Backend {
 public:
  explicit ReferenceBackend(Precision precision) : precision_(precision) {}

  void* allocate(std::size_t bytes) override { return blocks_.emplace_back(bytes).data(); }
  void upload(void* device, const void* host, std::size_t bytes) override {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
  }
  std::unique_ptr<Executable> compile(const Program& program) override {
    return std::make_unique<Interpreter>(program, precision_);
  }

 private:
  Precision precision_;
  std::list<AlignedVector<char>> blocks_;
};

class ReferenceDevice : public Device {
 public:
  DeviceFacts facts() const override { return {"cpu", "plain loops", "", false, usable_memory()}; }
  std::unique_ptr<Backend> open(const BackendOptions& options) override {
    return std::make_unique<ReferenceBackend>(options.precision);
  }
};

}  // namespace

std::shared_ptr<Device> reference_device() {
  return std::make_shared<ReferenceDevice>();
}

}  // namespace genbound::deep
