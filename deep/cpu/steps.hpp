#pragma once

#include <functional>

#include "deep/backend.hpp"
#include "deep/cpu/memory.hpp"

namespace genbound::deep::cpu {

/// What a backend's programs share. Nothing in `scratch` outlasts an operation, and planning
/// another program may move it.
struct Context {
  BackendOptions options;
  Block scratch;
};

/// One operation, ready to run.
using Step = std::function<void()>;

Step plan(const LoadBatch& op, Context& context);
Step plan(const ConvNorm& op, Context& context);
Step plan(const ConvNormBackward& op, Context& context);
Step plan(const MaxPool& op, Context& context);
Step plan(const MaxPoolBackward& op, Context& context);
Step plan(const AveragePool& op, Context& context);
Step plan(const AveragePoolBackward& op, Context& context);
Step plan(const Dropout& op, Context& context);
Step plan(const Dense& op, Context& context);
Step plan(const DenseBackward& op, Context& context);
Step plan(const Loss& op, Context& context);
Step plan(const Update& op, Context& context);
Step plan(const Advance& op, Context& context);

}  // namespace genbound::deep::cpu
