#include "deep/cpu/convolution.hpp"

#include "base/error.hpp"
#include "base/simd.hpp"
#include "deep/cpu/elements.hpp"
#include "deep/cpu/parallel.hpp"

namespace genbound::deep::cpu {
namespace {

float* widen(const void* map, std::size_t size, float* to) {
  const auto* from = static_cast<const Bfloat16*>(map);
  vectorised([=] { each(size, [=](std::size_t i) { to[i] = get(from[i]); }); });
  return to;
}

void narrow(const float* from, std::size_t size, void* map) {
  auto* to = static_cast<Bfloat16*>(map);
  vectorised([=] { each(size, [=](std::size_t i) { set(to[i], from[i]); }); });
}

/// Gives bf16 maps to an fp32 convolution, a chunk at a time.
class Widened : public Convolution {
 public:
  Widened(const ConvShape& shape, std::unique_ptr<Convolution> inner)
      : shape_(shape), inner_(std::move(inner)) {
    needs_ = inner_->needs();
    filter_ = needs_.shared.add<float>(shape.filter_size());
    x_ = needs_.local.add<float>(needs_.images * image_size(shape.in));
    dx_ = needs_.local.add<float>(needs_.images * image_size(shape.in));
    z_ = needs_.local.add<float>(needs_.images * image_size(shape.out()));
  }

  void pack(const float* filter, std::byte* shared) const override {
    float* rounded = filter_.in(shared);
    in_pieces(shape_.filter_size(), [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i)
        rounded[i] = static_cast<float>(Bfloat16(filter[i]));
    });
    inner_->pack(rounded, shared);
  }

  void forward(const Chunk& chunk, const void* x, void* z) const override {
    inner_->forward(chunk, widen(x, inputs(chunk), x_.in(chunk.local)), z_.in(chunk.local));
    narrow(z_.in(chunk.local), outputs(chunk), z);
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    float* dx = gradients.dx != nullptr ? dx_.in(chunk.local) : nullptr;
    if (dx != nullptr && gradients.adds_to_dx) widen(gradients.dx, inputs(chunk), dx);
    float* dz = widen(gradients.dz, outputs(chunk), z_.in(chunk.local));
    inner_->backward(chunk, widen(x, inputs(chunk), x_.in(chunk.local)),
                     {dz, dx, gradients.adds_to_dx, gradients.partial});
    if (dx != nullptr) narrow(dx, inputs(chunk), gradients.dx);
  }

  void unpack(float* sum, float* d_filter, std::byte* shared) const override {
    inner_->unpack(sum, d_filter, shared);
  }

 private:
  std::size_t inputs(const Chunk& chunk) const { return chunk.images * image_size(shape_.in); }
  std::size_t outputs(const Chunk& chunk) const { return chunk.images * image_size(shape_.out()); }

  ConvShape shape_;
  std::unique_ptr<Convolution> inner_;
  Place<float> filter_, x_, dx_, z_;
};

bool winograd_wins(const ConvShape& shape, Precision precision) {
  // On a map of 2×2, a tile takes as many products as the plain sum does.
  const bool tiles_pay = shape.in.height > 2 && shape.in.width > 2;
  // Vector units multiply bf16 at most twice as fast as fp32, and the tiles save four times.
  return shape.kernel == 3 && shape.stride == 1 && shape.in.channels % 8 == 0 && tiles_pay &&
         (precision == Precision::fp32 || !has_matrix_unit());
}

std::unique_ptr<Convolution> in_fp32(const ConvShape& shape, Pass pass, Kernels kernels) {
  if (kernels != Kernels::library && (shape.in.channels % 8 == 0 || pass != Pass::backward))
    return unfolded_convolution(shape, pass);
  if (auto library = library_convolution(shape, pass, Precision::fp32)) return library;
  fail<MachineError>("{} has no {}×{} convolution from {} to {} channels on this processor",
                     library_version(), shape.kernel, shape.kernel, shape.in.channels,
                     shape.out_channels);
}

}  // namespace

std::unique_ptr<Convolution> choose_convolution(const ConvShape& shape, Pass pass,
                                                const BackendOptions& options) {
  if (shape.filter_channels != shape.in.channels)
    throw std::invalid_argument("the CPU backend stores no padding channels");
  if (options.kernels == Kernels::fastest && winograd_wins(shape, options.precision))
    return winograd_convolution(shape, pass, options.precision);
  if (options.precision == Precision::fp32) return in_fp32(shape, pass, options.kernels);
  // Plain AVX-512 has oneDNN's bf16 too, but emulated, and slower than widening.
  if (options.kernels == Kernels::library ||
      (options.kernels == Kernels::fastest && has_native_bf16())) {
    if (auto native = library_convolution(shape, pass, Precision::bf16)) return native;
  }
  return std::make_unique<Widened>(shape, in_fp32(shape, pass, options.kernels));
}

}  // namespace genbound::deep::cpu
