#include "sim/model/engine/engine.hpp"

#include <fmt/format.h>

#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cfenv>
#include <unordered_map>

#include "base/text.hpp"
#include "sim/model/draws/draws.hpp"
#include "sim/model/engine/geometry.hpp"
#include "sim/model/engine/kernels.hpp"
#include "sim/model/engine/memory.hpp"
#include "sim/model/engine/rewrite.hpp"
#include "sim/model/limits.hpp"

namespace genbound::model {
namespace {

constexpr std::uint32_t among_numbers = 1U << 31U;
/// Nanoseconds to get from one step to the next.
constexpr double cost_of_a_step = 5;

bool rounds(const Instruction& instruction) {
  const Op op = instruction.op;
  return instruction.kind == Kind::real &&
         (op == Op::square || op == Op::sqrt || (op >= Op::add && op <= Op::divide) ||
          (op >= Op::add_product && op <= Op::comb) || op == Op::sum || op == Op::product ||
          op == Op::dot || op == Op::cumsum || (op >= Op::solve && op <= Op::svdvals));
}

/// Moves each number by 2⁻⁴⁷ to 2⁻⁴⁶ of its size, up or down. Equal numbers stay equal.
void shake(Pack& pack, std::uint64_t way, bool spare_short_numbers) {
  for (double& x : pack) {
    auto bits = std::bit_cast<std::uint64_t>(x);
    if (spare_short_numbers && (bits & 0xFFFFFU) == 0) continue;
    // The mixing of splitmix64.
    bits += (way + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    const double noise = static_cast<std::int32_t>(bits >> 32U) * 0x1p-78;
    x *= 1 + (noise + std::copysign(0x1p-47, noise));
  }
}

std::vector<Pack> shaken_numbers(std::vector<Pack> numbers, std::uint64_t way) {
  for (Pack& pack : numbers) shake(pack, way, true);
  return numbers;
}

/// Leaves the processor's flag for `shake_result`.
void take_to_shake(const Step& step, Frame& frame, std::uint64_t way) {
  if (way != 0) std::feclearexcept(FE_INEXACT);
  step.kernel(step, frame);
}

void shake_result(Op op, std::span<Pack> packs, std::uint64_t way) {
  // A number with few digits was hardly rounded, unless it is saturated, as ndtr(9) is.
  const bool is_function = op >= Op::pi && op <= Op::comb;
  const bool may_be_saturated = way != 0 && (is_function || std::fetestexcept(FE_INEXACT) != 0);
  for (Pack& pack : packs) shake(pack, way, !may_be_saturated);
}

/// Of a step that fills its buffer, or one stretch of it.
void copy_result(const Step& step, const Frame& from, const Frame& to) {
  for (std::ptrdiff_t pack = 0; pack < step.geometry->packs; ++pack) {
    const View result = from.view(step, out, pack);
    std::copy_n(result.first, result.layout.count(), to.view(step, out, pack).first);
  }
}

std::array<Operand, slots> operands_of(const Instruction& instruction) {
  return {instruction.out, instruction.in[0], instruction.in[1], instruction.in[2],
          instruction.mask};
}

}  // namespace

class Engine::Builder {
 public:
  Builder(Engine& engine, const Program& program, const EngineOptions& options)
      : engine_(engine), program_(program), options_(options), memory_(plan_memory(program)) {}

  void build() {
    std::vector<std::uint32_t> form_of;
    form_of.reserve(program_.instructions.size());
    for (const Instruction& instruction : program_.instructions)
      form_of.push_back(instruction.op == Op::label ? 0 : find_form(instruction));
    choose_kernels();
    engine_.memory_ = std::max<std::size_t>(memory_.size * engine_.packs_, 1);
    engine_.steps_.reserve(form_of.size());
    for (std::size_t at = 0; at < form_of.size(); ++at) {
      const Instruction& instruction = program_.instructions[at];
      if (instruction.op == Op::label) {
        aim_skips(instruction.length);
      } else {
        add_step(instruction, *engine_.forms_[form_of[at]]);
      }
    }
    for (const Output& output : program_.outputs)
      engine_.outputs_.push_back({address_of(output.value), pack_stride_of(output.value)});
  }

 private:
  using Key = std::array<std::int32_t, 3 + 3 * slots>;
  struct Use {
    const Instruction* first;
    double count;
  };

  std::int32_t pack_stride_of(const Operand& operand) const {
    const Buffer& buffer = program_.buffers[operand.buffer];
    return buffer.is_fixed() ? 0 : buffer.size;
  }

  std::uint32_t address_of(const Operand& operand) const {
    if (!operand) return 0;
    const Buffer& buffer = program_.buffers[operand.buffer];
    if (buffer.is_fixed())
      return among_numbers | static_cast<std::uint32_t>(buffer.numbers + operand.offset);
    return memory_.start[operand.buffer] * static_cast<std::uint32_t>(engine_.packs_) +
           static_cast<std::uint32_t>(operand.offset);
  }

  std::uint32_t find_form(const Instruction& instruction) {
    Key key{static_cast<std::int32_t>(instruction.op) * 2 + (rounds(instruction) ? 1 : 0),
            instruction.length, instruction.step};
    const auto operands = operands_of(instruction);
    for (std::size_t s = 0; s < slots; ++s) {
      key[3 + s] = static_cast<std::int32_t>(operands[s].layout);
      key[3 + slots + s] = pack_stride_of(operands[s]);
      if (is_draw(instruction.op) && program_.buffers[operands[s].buffer].is_fixed())
        key[3 + 2 * slots + s] = static_cast<std::int32_t>(address_of(operands[s]));
    }
    const auto [found, is_new] = known_.try_emplace(key, uses_.size());
    if (is_new) {
      Form& form = *engine_.forms_.emplace_back(std::make_unique<Form>());
      for (std::size_t s = 0; s < slots; ++s) {
        form.layout[s] = program_.layout(operands[s]);
        form.pack_stride[s] = pack_stride_of(operands[s]);
      }
      form.length = instruction.length;
      form.step = instruction.step;
      form.masked = static_cast<bool>(instruction.mask);
      form.op = instruction.op;
      form.rounds = rounds(instruction);
      uses_.push_back({&instruction, 0});
    }
    ++uses_[found->second].count;
    return found->second;
  }

  /// More packs spread each step's own cost over more trials, but take more of the cache.
  std::size_t choose_packs() const {
    constexpr double first_cache = 28e3;
    constexpr double second_cache = 1e6;
    constexpr double cost_of_a_chunk = 2e5;
    constexpr std::size_t most_packs = 32;
    double work = 0;
    double steps = 0;
    for (std::size_t f = 0; f < uses_.size(); ++f) {
      work += uses_[f].count * cost_for(uses_[f].first->op, *engine_.forms_[f]);
      steps += uses_[f].count;
    }
    std::size_t packs = 1;
    for (; packs < most_packs; packs *= 2) {
      const auto trials = static_cast<double>(packs * lanes);
      const double overhead = steps * cost_of_a_step / (trials * work);
      const auto bytes = static_cast<double>(2 * packs * memory_.size * sizeof(Pack));
      const double worth = bytes <= first_cache ? 0.02 : bytes <= second_cache ? 0.2 : 1;
      if (overhead < worth || (trials * work > cost_of_a_chunk && trials >= group_size)) break;
    }
    return packs;
  }

  void choose_kernels() {
    engine_.packs_ = choose_packs();
    for (std::size_t f = 0; f < uses_.size(); ++f) {
      Form& form = *engine_.forms_[f];
      const Op op = uses_[f].first->op;
      form.packs = static_cast<std::int32_t>(engine_.packs_);
      plan_loops(op, form);
      form.cost = cost_for(op, form);
      if (!is_draw(op)) {
        form.kernel = kernel_for(op, form);
      } else if (!options_.draws) {
        choose_draw(*uses_[f].first, form, uses_[f].count);
      }
      form.cost += cost_of_a_step / static_cast<double>(engine_.packs_ * lanes);
    }
  }

  void choose_draw(const Instruction& instruction, Form& form, double repeats) {
    FixedInputs fixed{};
    for (std::size_t i = 0; i < fixed.size(); ++i) {
      const Buffer& buffer = program_.buffers[instruction.in[i].buffer];
      if (buffer.is_fixed() && table_bytes_ < most_table_bytes)
        fixed[i] = program_.numbers.data() + buffer.numbers + instruction.in[i].offset;
    }
    DrawKernel draw = draw_kernel(instruction.op, form, fixed, repeats);
    form.kernel = draw.kernel;
    form.cost = draw.cost * static_cast<double>(form.layout[out].count());
    table_bytes_ += draw.table_bytes;
    form.own_table = std::move(draw.table);
    form.table = form.own_table.get();
  }

  void add_step(const Instruction& instruction, const Form& form) {
    const bool supplied = options_.draws && is_draw(instruction.op);
    Step step{supplied ? options_.draws(instruction, form) : form.kernel,
              &form,
              {},
              instruction.position};
    const auto operands = operands_of(instruction);
    for (std::size_t s = 0; s < slots; ++s) step.address[s] = address_of(operands[s]);
    if (instruction.op == Op::skip) skips_[instruction.length].push_back(engine_.steps_.size());
    engine_.steps_.push_back(step);
    engine_.cost_ += form.cost;
    if (engine_.cost_ > most_work) {
      throw Fault{instruction.position,
                  fmt::format("one trial would take over {}, which is the limit",
                              duration_text(most_work / 1e9)),
                  true};
    }
  }

  /// A skip has no `out`, and keeps there how many steps it leaves out.
  void aim_skips(std::int32_t label) {
    for (const std::size_t at : skips_[label])
      engine_.steps_[at].address[out] = static_cast<std::uint32_t>(engine_.steps_.size() - at - 1);
    skips_.erase(label);
  }

  Engine& engine_;
  const Program& program_;
  const EngineOptions& options_;
  MemoryPlan memory_;
  std::unordered_map<Key, std::uint32_t, boost::hash<Key>> known_;
  std::vector<Use> uses_;
  double table_bytes_ = 0;
  std::unordered_map<std::int32_t, std::vector<std::size_t>> skips_;
};

Engine::Engine(Program program, const EngineOptions& options) : faults_(std::move(program.faults)) {
  std::erase_if(program.instructions, [&](const Instruction& instruction) {
    return instruction.op == Op::asserted || (instruction.op == Op::skip && options.draws);
  });
  speed_up(program);
  Builder(*this, program, options).build();
  numbers_.resize(program.numbers.size());
  for (std::size_t i = 0; i < numbers_.size(); ++i) numbers_[i].fill(program.numbers[i]);
}

Frame Engine::frame() const {
  thread_local std::vector<Pack> memory;
  if (memory.size() < memory_) {
    memory = {};
    memory.resize(memory_);
  }
  // No step writes to the numbers.
  return {.memory = {memory.data(), const_cast<Pack*>(numbers_.data())}, .faults = faults_};
}

void Engine::run(Frame& frame) const {
  const Step* const end = steps_.data() + steps_.size();
  for (const Step* step = steps_.data(); step < end; ++step) {
    step->kernel(*step, frame);
    if (frame.steps_to_skip != 0) [[unlikely]]
      step += std::exchange(frame.steps_to_skip, 0);
  }
}

template <class Take, class Change>
double Engine::run_changing(Frame& frame, Take take, Change change) const {
  double cost = 0;
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    const Step& step = steps_[at];
    const auto& form = static_cast<const Form&>(*step.geometry);
    take(step, form);
    cost += form.cost;
    at += static_cast<std::size_t>(std::exchange(frame.steps_to_skip, 0));
    for (std::ptrdiff_t pack = 0; form.rounds && pack < form.packs; ++pack) {
      const View result = frame.view(step, out, pack);
      // What rounds fills its buffer, or one stretch of it.
      change(form, std::span(result.first, static_cast<std::size_t>(result.layout.count())));
    }
  }
  return cost;
}

double Engine::run_shaken(Frame& frame, std::uint64_t way) const {
  std::vector<Pack> numbers = shaken_numbers(numbers_, way);
  Frame shaken = frame;
  shaken.memory[1] = numbers.data();
  return run_changing(
      shaken, [&](const Step& step, const Form&) { take_to_shake(step, shaken, way); },
      [way](const Form& form, std::span<Pack> packs) { shake_result(form.op, packs, way); });
}

void Engine::run_beside(Frame& frame, Twin& twin, std::uint64_t way) const {
  twin.memory.resize(memory_);
  twin.numbers = shaken_numbers(numbers_, way);
  twin.nobody.resize(packs_);
  twin.frame = {.memory = {twin.memory.data(), twin.numbers.data()}, .counted = twin.nobody.data()};
  const auto take = [&](const Step& step, const Form& form) {
    step.kernel(step, frame);
    twin.frame.steps_to_skip = std::exchange(frame.steps_to_skip, 0);
    if (is_draw(form.op) || is_decision(form.op)) {
      copy_result(step, frame, twin.frame);
    } else if (form.op != Op::check && form.op != Op::skip) {
      take_to_shake(step, twin.frame, way);
    }
  };
  run_changing(twin.frame, take, [way](const Form& form, std::span<Pack> packs) {
    shake_result(form.op, packs, way);
  });
}

void Engine::run_contained(Frame& frame) const {
  constexpr int range_lost = FE_UNDERFLOW | FE_OVERFLOW;
  const auto contain = [](const Form& form, std::span<Pack> packs) {
    const bool is_product = form.op == Op::multiply || form.op == Op::square ||
                            form.op == Op::product || form.op == Op::power;
    if (form.op != Op::exp && !(is_product && std::fetestexcept(range_lost) != 0)) return;
    for (Pack& pack : packs) {
      for (double& x : pack) x = std::copysign(std::clamp(std::abs(x), 1e-300, 1e300), x);
    }
  };
  const auto take = [&](const Step& step, const Form&) {
    std::feclearexcept(range_lost);
    step.kernel(step, frame);
  };
  run_changing(frame, take, contain);
}

const Pack& Engine::output(const Frame& frame, std::size_t output, std::size_t pack) const {
  const auto [address, stride] = outputs_[output];
  return frame
      .memory[address >> 31U][(address & ~among_numbers) + pack * static_cast<std::size_t>(stride)];
}

}  // namespace genbound::model
