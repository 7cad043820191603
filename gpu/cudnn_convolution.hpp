#pragma once

#include <array>

#include "gpu/stream.hpp"

namespace genbound::gpu {

/// One shape in cuDNN: NHWC maps, OHWI filters in the same precision, and fp32 sums.
///
/// The algorithms come from cuDNN's heuristics and not from timing, so that a resumed training
/// takes the same ones.
class CudnnConvolution {
 public:
  CudnnConvolution(Stream& stream, Precision precision, const ConvShape& shape);

  /// Whether each direction has a deterministic algorithm.
  bool is_usable() const { return usable_; }
  const std::string& refusal() const { return refusal_; }
  std::size_t workspace_bytes() const { return workspace_bytes_; }

  void forward(const void* x, const void* filter, void* z, void* workspace) const;
  void data_gradient(const void* dz, const void* filter, void* dx, bool adds,
                     void* workspace) const;
  void filter_gradient(const void* x, const void* dz, void* d_filter, void* workspace) const;

 private:
  using Tensor = Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;
  using Descriptor = Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor>;

  void describe(const ConvShape& shape);
  bool choose_algorithms(Stream& stream, const ConvShape& shape);
  template <class Result, class List, class Size, class Algorithm, class Trial>
  bool choose(const Descriptor& descriptor, List list, Size size, Algorithm& chosen, Trial trial);

  cudnnHandle_t handle_;
  Precision precision_;
  Tensor x_;
  Tensor z_;
  Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> filter_;
  /// One for each direction, since each has its algorithm's math type.
  Descriptor forward_;
  Descriptor data_;
  Descriptor weights_;
  cudnnConvolutionFwdAlgo_t forward_algorithm_{};
  cudnnConvolutionBwdDataAlgo_t data_algorithm_{};
  cudnnConvolutionBwdFilterAlgo_t filter_algorithm_{};
  std::size_t workspace_bytes_ = 0;
  bool usable_ = false;
  std::string refusal_ = "it has no direct, deterministic algorithm for this size";
};

}  // namespace genbound::gpu
