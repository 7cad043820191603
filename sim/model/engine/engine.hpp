#pragma once

#include <functional>

#include "sim/model/engine/step.hpp"

namespace genbound::model {

struct EngineOptions {
  /// If set, it gives the kernels of the draws, and is asked once for each, in order. No step is
  /// then skipped, and the draws' inputs keep their own memory.
  std::function<Kernel(const Instruction&, const Geometry&)> draws;
};

/// Room for a batch that runs beside another.
struct Twin {
  Frame frame;
  std::vector<Pack> memory;
  std::vector<Pack> numbers;
  std::vector<Pack> nobody;
};

/// A program made ready to run on batches of trials.
class Engine {
 public:
  /// Throws a Fault if the program needs more memory than a model may have.
  explicit Engine(Program program, const EngineOptions& options = {});

  /// Packs in a batch: a power of two, which depends on the program alone.
  std::size_t packs() const { return packs_; }
  /// Rough nanoseconds for a trial, if no step is skipped.
  double cost() const { return cost_; }

  std::size_t outputs() const { return outputs_.size(); }
  /// What each thread needs.
  double bytes() const { return static_cast<double>(memory_ * sizeof(Pack)); }

  /// A frame on this thread's memory, which is valid until the thread asks any engine for another.
  Frame frame() const;
  /// Runs one batch. Throws a Fault.
  void run(Frame& frame) const;
  /// As `run`, but every rounded number is off by about a hundred times its rounding, in one of
  /// many ways. Way 0 leaves all numbers with few digits alone. Returns the cost of the steps that
  /// it took.
  double run_shaken(Frame& frame, std::uint64_t way) const;
  /// As `run`, while the twin runs shaken. It takes the frame's draws and decisions, so the two
  /// differ by rounding alone, and never by a tie that went the other way.
  void run_beside(Frame& frame, Twin& twin, std::uint64_t way) const;
  /// As `run`, but a product or a power that leaves a double's range stops just inside it.
  void run_contained(Frame& frame) const;
  /// After a run.
  const Pack& output(const Frame& frame, std::size_t output, std::size_t pack) const;

 private:
  /// A geometry, with what all steps that have it share.
  struct Form : Geometry {
    Kernel kernel = nullptr;
    double cost = 0;
    Op op = Op::copy;
    bool rounds = false;
    std::shared_ptr<const void> own_table;
  };
  struct Place {
    std::uint32_t address;
    std::int32_t pack_stride;
  };
  class Builder;

  /// Takes each step by `take(step, form)`, and calls `change(form, packs)` on all that it writes,
  /// if it rounds. Returns the cost of the steps that it took.
  template <class Take, class Change>
  double run_changing(Frame& frame, Take take, Change change) const;

  std::size_t packs_ = 1;
  double cost_ = 0;
  std::size_t memory_ = 0;
  std::vector<Step> steps_;
  std::vector<std::unique_ptr<Form>> forms_;
  std::vector<Pack> numbers_;
  std::vector<std::string> faults_;
  std::vector<Place> outputs_;
};

}  // namespace genbound::model
