#include <oneapi/dnnl/dnnl.h>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "deep/cpu/parallel.hpp"
#include "deep/cpu/steps.hpp"
#include "deep/formulas.hpp"

/// The operations that are always in fp32: dense layers, the loss and the optimiser.
namespace genbound::deep::cpu {
namespace {

/// A row-major matrix with rows of this length, or its transpose.
struct Factor {
  const float* data;
  int length;
  bool transposed;

  const float* at(int row, int column) const {
    return data + (transposed ? times(column, length) + row : times(row, length) + column);
  }
  char flag() const { return transposed ? 'T' : 'N'; }
};

/// c = a·b. The blocks of c depend on its shape alone, and one thread computes each.
void product(int rows, int depth, int columns, const Factor& a, const Factor& b, float* c) {
  constexpr int block_rows = 256;
  constexpr int block_columns = 128;
  const int across = parts_of(columns, block_columns);
  in_parallel(parts_of(rows, block_rows) * across, [&](int block, int /*slot*/) {
    const int row = block / across * block_rows;
    const int column = block % across * block_columns;
    if (dnnl_sgemm(a.flag(), b.flag(), std::min(block_rows, rows - row),
                   std::min(block_columns, columns - column), depth, 1, a.at(row, 0), a.length,
                   b.at(0, column), b.length, 0, c + times(row, columns) + column,
                   columns) != dnnl_success)
      fail<MachineError>("oneDNN failed in a dense layer of {}×{}×{}", rows, depth, columns);
  });
}

}  // namespace

Step plan(const Dense& op, Context& /*context*/) {
  return [op] {
    product(op.count, op.inputs, op.outputs, {op.x, op.inputs, false}, {op.weight, op.inputs, true},
            op.y);
    for (int n = 0; n < op.count; ++n) {
      float* y = op.y + times(n, op.outputs);
      each(op.outputs, [&](std::size_t k) { y[k] += op.bias[k]; });
      if (op.relu) each(op.outputs, [&](std::size_t k) { y[k] = rectified(y[k]); });
    }
  };
}

Step plan(const DenseBackward& op, Context& /*context*/) {
  return [op] {
    const Dense& layer = op.forward;
    std::fill_n(op.d_bias, layer.outputs, 0.0F);
    for (int n = 0; n < layer.count; ++n) {
      const float* y = layer.y + times(n, layer.outputs);
      float* dy = op.dy + times(n, layer.outputs);
      if (layer.relu) each(layer.outputs, [&](std::size_t k) { dy[k] = y[k] > 0 ? dy[k] : 0; });
      each(layer.outputs, [&](std::size_t k) { op.d_bias[k] += dy[k]; });
    }
    product(layer.outputs, layer.count, layer.inputs, {op.dy, layer.outputs, true},
            {layer.x, layer.inputs, false}, op.d_weight);
    if (op.dx == nullptr) return;
    product(layer.count, layer.outputs, layer.inputs, {op.dy, layer.outputs, false},
            {layer.weight, layer.inputs, false}, op.dx);
  };
}

Step plan(const Dropout& op, Context& /*context*/) {
  return [op] {
    in_pieces(op.size, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) op.values[i] *= dropout_factor(op, i);
    });
  };
}

Step plan(const Loss& op, Context& /*context*/) {
  return [op] {
    const KernelMode mode;
    for (int n = 0; n < op.count; ++n) score_example(op, n);
  };
}

Step plan(const Update& op, Context& /*context*/) {
  return [op] {
    in_pieces(op.size, [&](std::size_t first, std::size_t count) {
      vectorised([&] {
        // With copies, and a constant optimiser, the loop has no branches.
        const StepSize step = op.steps[op.cursor->batch];
        const auto update_as = [&](Optimizer optimizer) {
          Update known = op;
          known.optimizer = optimizer;
          each(count, [&](std::size_t i) { update_parameter(known, step, first + i); });
        };
        if (op.optimizer == Optimizer::sgd) update_as(Optimizer::sgd);
        if (op.optimizer == Optimizer::adam) update_as(Optimizer::adam);
        if (op.optimizer == Optimizer::adamw) update_as(Optimizer::adamw);
      });
    });
  };
}

Step plan(const Advance& op, Context& /*context*/) {
  return [op] { advance(op); };
}

}  // namespace genbound::deep::cpu
