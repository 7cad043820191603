#pragma once

#include <numeric>

#include "deep/cpu/convolution.hpp"
#include "deep/cpu/matrix.hpp"
#include "deep/cpu/parallel.hpp"
#include "deep/cpu/vectors.hpp"

namespace genbound::deep::cpu {

/// A convolution made of calls to `multiply`. The partial gradient is a packed matrix with a row
/// for each tap and input channel, and a column for each output channel.
class OwnConvolution : public Convolution {
 public:
  void unpack(float* sum, float* d_filter, std::byte* /*shared*/) const override {
    const Panels gradient = by_tap(sum);
    in_parallel(outputs_ / lanes_, [&](int group, int /*slot*/) {
      const float* column = gradient.at(0, group * lanes_);
      float* to = d_filter + times(group, lanes_) * inputs_ * taps_;
      for (int c = 0; c < inputs_; ++c) {
        for (int lane = 0; lane < lanes_; ++lane) {
          for (int tap = 0; tap < taps_; ++tap)
            to[(times(lane, inputs_) + c) * taps_ + tap] =
                column[(tap * inputs_ + c) * gradient.row_step + lane];
        }
      }
    });
  }

 protected:
  OwnConvolution(const ConvShape& shape, Pass pass)
      : shape_(shape),
        pass_(pass),
        inputs_(shape.in.channels),
        outputs_(shape.out_channels),
        taps_(shape.kernel * shape.kernel),
        lanes_(lanes_for(inputs_ % 8 == 0 ? std::gcd(inputs_, outputs_) : outputs_)) {
    if (pass != Pass::forward)
      needs_.partial_size = Panels::packed_size(lanes_, taps_ * inputs_, outputs_);
  }

  Panels by_tap(float* data) const { return Panels::packed(data, lanes_, taps_ * inputs_); }

  ConvShape shape_;
  Pass pass_;
  int inputs_, outputs_, taps_, lanes_;
};

}  // namespace genbound::deep::cpu
