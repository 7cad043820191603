#include "sim/function.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

/// Nothing is known of the function's arithmetic, so this is on trust. The absolute part covers a
/// difference of ordinary numbers that should have been 0.
Rounding rounding_in(Returned::Type type) {
  if (type == Returned::Type::truth) return {};
  const double error = type == Returned::Type::single_precision ? 1e-5 : 1e-12;
  return {.relative = error, .absolute = error, .spares_whole_numbers = true};
}

Quantity quantity_like(const Returned& sample, const std::map<std::string, Interval>& ranges) {
  Quantity quantity{.name = sample.name, .rounding = rounding_in(sample.type)};
  if (sample.type == Returned::Type::truth) {
    quantity.range = {0, 1};
    quantity.is_event = true;
  } else if (ranges.contains(sample.name)) {
    quantity.range = ranges.at(sample.name);
    quantity.range_rests_on = fmt::format("the range given for {}", sample.name);
  }
  return quantity;
}

class FunctionSimulation : public Simulation {
 public:
  FunctionSimulation(std::shared_ptr<const TrialFunction> function, Parameters parameters,
                     const std::vector<Returned>& samples, bool is_excluded)
      : function_(std::move(function)),
        parameters_(std::move(parameters)),
        cost_(is_excluded ? 1 : function_->cost(parameters_)) {
    std::map<std::string, Interval> ranges;
    if (!is_excluded) ranges = function_->ranges(parameters_);
    for (const auto& [name, range] : ranges) {
      if (find_named(samples, name) != nullptr) continue;
      fail("there is a range for '{}', which the function does not return; {}", name,
           suggestion(name, names_of(samples)));
    }
    for (const Returned& sample : samples) add_quantity(quantity_like(sample, ranges));
  }

  double cost() const override { return cost_; }

  /// A call has a price of its own, and so has each step of a loop over arrays.
  std::size_t batch() const override {
    constexpr double work_of_a_batch = 3e7;
    const double trials = std::clamp<double>(work_of_a_batch / cost_, group_size, 512);
    return std::bit_floor(static_cast<std::size_t>(trials));
  }

  void run(StreamKey key, Trials& out) const override {
    const std::vector<Returned> returned = function_->run(
        parameters_, stable_hash(fmt::format("{} {} {}", key.seed, key.cell, out.first())),
        out.count());
    for (std::size_t q = 0; q < quantities().size(); ++q)
      std::ranges::copy(checked(returned, quantities()[q], out.count()), out.column(q).begin());
  }

 private:
  const std::vector<double>& checked(const std::vector<Returned>& returned,
                                     const Quantity& quantity, std::size_t trials) const {
    const std::string& name = quantity.name;
    const Returned* found = find_named(returned, name);
    if (found == nullptr) refuse(fmt::format("no '{}', though it did before", name));
    if (found->values.size() != trials)
      refuse(fmt::format("{} values of '{}' for {} trials", found->values.size(), name, trials));
    if (!quantity.is_event && rounding_in(found->type).relative > quantity.rounding.relative)
      refuse(fmt::format("'{}' in single precision, though it did not before", name));
    for (const double value : found->values) {
      if (std::isfinite(value)) continue;
      refuse(fmt::format("{} for '{}'. Dropping a trial could bias the verdict, so none is dropped",
                         std::isnan(value) ? "NaN" : "an infinity", name));
    }
    return found->values;
  }

  [[noreturn]] void refuse(const std::string& returned) const {
    fail("{}the function returns {}",
         parameters_.empty() ? "" : fmt::format("at {}, ", parameters_.text()), returned);
  }

  std::shared_ptr<const TrialFunction> function_;
  Parameters parameters_;
  double cost_;
};

}  // namespace

Simulator function_simulator(std::shared_ptr<const TrialFunction> function,
                             std::vector<ParameterSpec> parameters,
                             std::vector<Returned> quantities,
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
