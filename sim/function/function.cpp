#include "sim/function/function.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"
#include "sim/function/first_batches.hpp"

namespace genbound {
namespace {

[[noreturn]] void refuse_batch(const Parameters& at, const std::string& returned) {
  fail("{}the function returns {}", at.empty() ? "" : fmt::format("at {}, ", at.text()), returned);
}

class FunctionSimulation : public Simulation {
 public:
  FunctionSimulation(std::shared_ptr<const TrialFunction> function, Parameters parameters,
                     std::vector<Quantity> quantities, bool is_excluded)
      : function_(std::move(function)), parameters_(std::move(parameters)) {
    if (!is_excluded) {
      price_ = function_->price(parameters_);
      for (const auto& [name, range] : function_->ranges(parameters_))
        limit(quantities, name, range);
    }
    for (Quantity& quantity : quantities) add_quantity(std::move(quantity));
  }

  double cost() const override { return price_.cost; }

  std::size_t batch() const override {
    return std::bit_floor(
        static_cast<std::size_t>(std::clamp<double>(price_.batch, group_size, 512)));
  }

  void run(StreamKey key, Trials& out) const override {
    const std::vector<Returned> batch = function_->run(
        parameters_, stable_hash(fmt::format("{} {} {}", key.seed, key.cell, out.first())),
        out.count());
    for (std::size_t q = 0; const Quantity& quantity : quantities()) {
      const Returned& column = checked_column(batch, quantity.name, out.count(), parameters_);
      if (relative_rounding_in(column.type) > quantity.rounding.relative) {
        refuse_batch(parameters_,
                     fmt::format("'{}' as {}; it must keep one type", quantity.name,
                                 quantity.is_event ? "numbers, and at first as truth values"
                                                   : "float32, and at first as float64"));
      }
      std::copy(column.values.begin(), column.values.end(), out.column(q++).begin());
    }
  }

 private:
  static void limit(std::vector<Quantity>& quantities, const std::string& name, Interval range) {
    Quantity* quantity = find_named(quantities, name);
    if (quantity == nullptr) {
      fail("there is a range for '{}', which the function does not return; {}", name,
           suggestion(name, names_of(quantities)));
    }
    if (quantity->is_event) return;
    quantity->range = range;
    quantity->range_rests_on = fmt::format("the range given for {}", name);
  }

  std::shared_ptr<const TrialFunction> function_;
  Parameters parameters_;
  TrialFunction::Price price_;
};

}  // namespace

const Returned& checked_column(const std::vector<Returned>& batch, const std::string& name,
                               std::size_t trials, const Parameters& at) {
  const Returned* column = find_named(batch, name);
  if (column == nullptr) refuse_batch(at, fmt::format("no '{}', though it did before", name));
  if (column->values.size() != trials)
    refuse_batch(at, fmt::format("{} values of '{}' for {}", column->values.size(), name, trials));
  for (const double value : column->values) {
    if (std::isfinite(value)) continue;
    refuse_batch(at, fmt::format("{} for '{}'. Dropping a trial could bias the verdict, so none is "
                                 "dropped",
                                 std::isnan(value) ? "NaN" : "an infinity", name));
  }
  return *column;
}

Simulator function_simulator(std::shared_ptr<const TrialFunction> function,
                             std::vector<ParameterSpec> parameters,
                             std::vector<Quantity> quantities,
                             std::function<bool(const Parameters&)> is_excluded) {
  return {
      .name = "function",
      .summary = "A function of the caller's",
      .default_trials = 10000,
      .parameters = std::move(parameters),
      .create = [function = std::move(function), quantities = std::move(quantities),
                 is_excluded = std::move(is_excluded)](const Parameters& given, const Population*) {
        return std::make_unique<FunctionSimulation>(function, given, quantities,
                                                    is_excluded(given));
      }};
}

}  // namespace genbound
