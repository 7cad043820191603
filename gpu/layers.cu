#include "gpu/common.cuh"

namespace genbound::gpu {
namespace {

struct Pixel {
  int image;
  int row;
  int column;
};

__device__ Pixel pixel_at(const MapShape& shape, std::size_t index) {
  const auto area = static_cast<unsigned>(shape.height * shape.width);
  const auto within = static_cast<int>(index % area);
  return {static_cast<int>(index / area), within / shape.width, within % shape.width};
}

__device__ std::size_t index_of(const MapShape& shape, Pixel p) {
  return (static_cast<std::size_t>(p.image) * shape.height + p.row) * shape.width + p.column;
}

/// A thread for each pixel.
template <class T>
__global__ void load_batch(LoadBatch op) {
  const MapShape& shape = op.shape;
  if (item() >= shape.pixels()) return;
  const Pixel p = pixel_at(shape, item());
  const Crop crop = crop_of(op, p.image);
  const Pixel source{op.order[op.cursor->position + p.image], crop.source_row(p.row, shape.height),
                     crop.source_column(p.column, shape.width)};
  Octet out{};
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    if (c >= shape.channels) continue;
    out[c] = normalised_pixel(op, op.images[index_of(shape, source) * shape.channels + c], c);
    if (op.flat)
      static_cast<float*>(
          op.out)[index_of(shape, {p.image * shape.channels + c, p.row, p.column})] = out[c];
  }
  const int octets = op.flat ? 0 : op.stored_channels / 8;
  for (int o = 0; o < octets; ++o, out = {}) store<T>(op.out, item() * octets + o, out);
}

/// A thread for each output octet. Without dy it is the forward pass.
template <class T>
__global__ void max_pool(MaxPoolBackward op) {
  const MapShape& in = op.forward.in;
  const int octets = in.channels / 8;
  if (item() >= op.forward.out().size() / 8) return;
  const Pixel out = pixel_at(op.forward.out(), item() / octets);
  const auto each_input = [&](auto body) {
    for (int corner = 0; corner < 4; ++corner) {
      const Pixel p{out.image, 2 * out.row + corner / 2, 2 * out.column + corner % 2};
      if (p.row < in.height && p.column < in.width)
        body(corner, index_of(in, p) * octets + item() % octets);
    }
  };
  Octet best{};
  int winner[8] = {};
  each_input([&](int corner, std::size_t at) {
    const Octet x = load<T>(op.forward.x, at);
    for (int i = 0; i < 8; ++i) {
      if (corner > 0 && !(x[i] > best[i])) continue;
      best[i] = x[i];
      winner[i] = corner;
    }
  });
  if (op.dy == nullptr) return store<T>(op.forward.y, item(), best);
  const Octet dy = load<T>(op.dy, item());
  each_input([&](int corner, std::size_t at) {
    Octet dx;
    for (int i = 0; i < 8; ++i) dx[i] = winner[i] == corner ? dy[i] : 0;
    store<T>(op.dx, at, dx);
  });
}

/// A thread for each output.
template <class T>
__global__ void average_pool(AveragePool op) {
  const std::size_t channels = op.in.channels;
  const int area = op.in.height * op.in.width;
  if (item() >= op.in.count * channels) return;
  const std::size_t first = item() / channels * area * channels + item() % channels;
  float sum = 0;
#pragma unroll 16
  for (int p = 0; p < area; ++p) sum += element<T>(op.x, first + p * channels);
  op.y[item()] = sum / static_cast<float>(area);
}

template <class T>
__global__ void average_pool_backward(AveragePoolBackward op) {
  const std::size_t octets = op.in.channels / 8;
  const int area = op.in.height * op.in.width;
  if (item() >= op.in.size() / 8) return;
  Octet dx = load<float>(op.dy, item() / (octets * area) * octets + item() % octets);
  for (int i = 0; i < 8; ++i) dx[i] /= static_cast<float>(area);
  store<T>(op.dx, item(), dx);
}

__global__ void dropout(Dropout op) {
  if (item() < op.size) op.values[item()] *= dropout_factor(op, item());
}

__global__ void bias(Dense op) {
  if (item() >= static_cast<std::size_t>(op.count) * op.outputs) return;
  const float y = op.y[item()] + op.bias[item() % op.outputs];
  op.y[item()] = op.relu ? rectified(y) : y;
}

/// A block for each output.
__global__ void bias_backward(DenseBackward op) {
  float sum = 0;
  for (std::size_t n = threadIdx.x; n < static_cast<std::size_t>(op.forward.count);
       n += block_size) {
    const std::size_t i = n * op.forward.outputs + blockIdx.x;
    if (op.forward.relu && !(op.forward.y[i] > 0)) op.dy[i] = 0;
    sum += op.dy[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) op.d_bias[blockIdx.x] = sum;
}

__global__ void loss(Loss op) {
  if (item() < static_cast<std::size_t>(op.count)) score_example(op, static_cast<int>(item()));
}

__global__ void update(Update op) {
  if (item() < op.size) update_parameter(op, op.steps[op.cursor->batch], item());
}

__global__ void move_cursor(Advance op) {
  if (item() == 0) advance(op);
}

}  // namespace

void launch(Queue queue, const LoadBatch& op) {
  start(queue, typed(queue, load_batch<float>, load_batch<Bf16>), blocks_for(op.shape.pixels()),
        op);
}

void launch(Queue queue, const MaxPool& op) {
  launch(queue, MaxPoolBackward{op, nullptr, nullptr});
}

void launch(Queue queue, const MaxPoolBackward& op) {
  start(queue, typed(queue, max_pool<float>, max_pool<Bf16>),
        blocks_for(op.forward.out().size() / 8), op);
}

void launch(Queue queue, const AveragePool& op) {
  start(queue, typed(queue, average_pool<float>, average_pool<Bf16>),
        blocks_for(static_cast<std::size_t>(op.in.count) * op.in.channels), op);
}

void launch(Queue queue, const AveragePoolBackward& op) {
  start(queue, typed(queue, average_pool_backward<float>, average_pool_backward<Bf16>),
        blocks_for(op.in.size() / 8), op);
}

void launch(Queue queue, const Dropout& op) {
  start(queue, dropout, blocks_for(op.size), op);
}

void launch(Queue queue, const Loss& op) {
  start(queue, loss, blocks_for(op.count), op);
}

void launch(Queue queue, const Update& op) {
  start(queue, update, blocks_for(op.size), op);
}

void launch(Queue queue, const Advance& op) {
  start(queue, move_cursor, 1, op);
}

void add_bias(Queue queue, const Dense& op) {
  start(queue, bias, blocks_for(static_cast<std::size_t>(op.count) * op.outputs), op);
}

void mask_and_sum(Queue queue, const DenseBackward& op) {
  start(queue, bias_backward, op.forward.outputs, op);
}

}  // namespace genbound::gpu
