#include "check/claims/claim_model.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/binding.hpp"
#include "check/claims/grid.hpp"
#include "check/claims/model_grid.hpp"
#include "sim/function/first_batches.hpp"
#include "sim/model/model_simulator.hpp"
#include "sim/model/syntax/modules.hpp"
#include "sim/model/syntax/survey.hpp"

namespace genbound {
namespace {

using model::NameSet;

class ModelAdopter {
 public:
  explicit ModelAdopter(Claim& claim) : claim_(claim) {
    for (const Block& block : claim.grid) note_keys(block.axes);
    for (const Block& block : claim.fit ? claim.fit->grid : std::vector<Block>())
      note_keys(block.axes);
    note_keys(claim.search);
    for (const auto& [name, definition] : claim.let) definitions_.insert(name);
  }

  std::size_t adopt(const model::Model& parsed, const std::vector<PlacedName>& whole) {
    for (const model::Name name : parsed.globals) globals_.insert(parsed.names[name]);
    survey_ = model::survey(parsed, keys_, definitions_);
    check_claims_names();
    check_what_the_model_reads();
    find_whole(whole);
    auto own = std::make_shared<model::Model>(parsed);
    own->whole.assign(whole_.begin(), whole_.end());
    parsed_ = std::move(own);
    simulator_with_ = [this](auto read) { return model_simulator(parsed_, std::move(read)); };
    settle_grid(parsed_->choices);
    make_simulator(first_setting(claim_, {}));
    return survey_.size;
  }

  void adopt(const std::shared_ptr<const TrialFunction>& function,
             const std::vector<PlacedName>& whole) {
    is_function_ = true;
    survey_.parameters.insert(function->reads.begin(), function->reads.end());
    // So that the simulator can tell where the function need not run.
    for_each_name(conditions(), [&](const Node& node) {
      if (keys_.contains(node.text)) survey_.parameters.insert(node.text);
    });
    check_what_the_model_reads();
    find_whole(whole);
    FirstBatches first;
    std::function<bool(const Parameters&)> is_excluded;
    simulator_with_ = [&](auto read) {
      return function_simulator(function, std::move(read), first.quantities, is_excluded);
    };
    settle_grid({});
    is_excluded = exclusion_by_keys(claim_);
    first = try_out(*function, is_excluded);
    fingerprint_ = first.fingerprint;
    for (const Quantity& quantity : first.quantities) globals_.insert(quantity.name);
    survey_.assigned = globals_;
    check_claims_names();
    make_simulator(first_setting(claim_, {}));
  }

 private:
  void settle_grid(const std::vector<model::Choice>& choices) {
    make_simulator({});
    for (const auto& [key, value] : written_) check_value(key, value);
    for (SearchRange& range : claim_.search) {
      range.whole = whole_.contains(range.name);
      if (claim_.is_choice(range.name)) range.between.reset();
    }
    complete_grid(claim_, choices);
  }

  /// If no cell lets the function run, it is taken to return whatever the claim speaks of.
  FirstBatches try_out(const TrialFunction& function,
                       const std::function<bool(const Parameters&)>& is_excluded) {
    for (const CellPlan& plan : expand(claim_, claim_.grid, {})) {
      for (const Parameters& setting : plan.settings) {
        if (!is_excluded(setting)) return first_batches(function, claim_.simulator->own(setting));
      }
    }
    std::vector<Quantity> assumed;
    std::vector<Expr> all = all_expressions();
    for (const Expr& expr : claim_.tracked()) all.push_back(expr);
    for_each_name(all, [&](const Node& node) {
      const std::string& name = node.text;
      const bool is_fitted = claim_.fit && name == claim_.fit->constant;
      if (!is_given(name) && !is_fitted && !universal_constant(name) &&
          find_named(assumed, name) == nullptr)
        assumed.push_back({name});
    });
    return {assumed};
  }

  std::vector<Expr> conditions() const {
    std::vector<Expr> all;
    for (const Assumption& assumption : claim_.assumptions) all.push_back(assumption.condition);
    return all;
  }

  std::vector<Expr> all_expressions() const {
    std::vector<Expr> all{claim_.statement, claim_.trivial, claim_.tolerance, claim_.variance};
    for (const Expr& condition : conditions()) all.push_back(condition);
    return all;
  }

  template <class Axes>
  void note_keys(const Axes& axes) {
    for (const auto& axis : axes) {
      if (claim_.is_choice(axis.name)) continue;
      if (keys_.insert(axis.name).second) keys_in_order_.push_back(axis.name);
      for (const Expr& value : axis.values) written_.emplace_back(axis.name, value);
    }
  }

  /// Calls `visit` on each name of the expressions, and of the definitions that they use.
  void for_each_name(std::vector<Expr> expressions,
                     const std::function<void(const Node&)>& visit) const {
    for (const std::string& name : claim_.definitions_in(expressions))
      expressions.push_back(claim_.let.at(name));
    std::erase(expressions, nullptr);
    for (const Expr& expr : expressions) {
      walk(expr, [&](const Node& node) {
        if (node.op == Op::name) visit(node);
      });
    }
  }

  bool is_given(const std::string& name) const {
    return keys_.contains(name) || definitions_.contains(name);
  }

  void check_claims_names() const {
    bool uses_constant = false;
    const auto check = [&](const Node& node) {
      const std::string& name = node.text;
      const bool is_fitted = claim_.fit && name == claim_.fit->constant;
      uses_constant = uses_constant || is_fitted;
      if ((is_fitted || is_given(name)) && survey_.assigned.contains(name)) {
        fail_at(node.place,
                fmt::format("'{}' is set by the claim, and also {}; give that another name", name,
                            is_function_ ? "returned by its function" : "assigned by its model"));
      }
      if (is_fitted || is_given(name) || globals_.contains(name) || universal_constant(name))
        return;
      std::vector<std::string> known(globals_.begin(), globals_.end());
      for (const NameSet* more : {&keys_, &definitions_})
        known.insert(known.end(), more->begin(), more->end());
      fail_at(node.place,
              fmt::format("unknown name '{}'; {}", shorten(name, 60), suggestion(name, known)));
    };
    for_each_name(all_expressions(), check);
    if (claim_.fit && !uses_constant)
      fail_at(claim_.statement->place, "the statement does not use the fitted constant");
    for_each_name(claim_.tracked(), check);
  }

  void check_what_the_model_reads() const {
    for (const auto& [key, value] : written_) {
      if (!survey_.assigned.contains(key) || survey_.parameters.contains(key)) continue;
      fail_at(value->place, fmt::format("the model assigns to '{}' without reading it, so this "
                                        "value has no effect; remove one of the two",
                                        key));
    }
    std::vector<Expr> read;
    for (const std::string& name : survey_.parameters) {
      if (definitions_.contains(name)) read.push_back(make({.op = Op::name, .text = name}));
    }
    for_each_name(read, [&](const Node& node) {
      if (node.text == claim_.ablate) {
        fail_at(claim_.let.at(node.text)->place,
                fmt::format("the model reads '{}', so it cannot be ablated", node.text));
      }
      if (is_given(node.text) || universal_constant(node.text)) return;
      fail_at(node.place, fmt::format("the model reads this definition, so it can use only keys "
                                      "and let names, not '{}'",
                                      shorten(node.text, 60)));
    });
  }

  void find_whole(const std::vector<PlacedName>& declared) {
    std::vector<std::string> open(survey_.whole.begin(), survey_.whole.end());
    for (const auto& [name, place] : declared) {
      if (!keys_.contains(name)) {
        fail_at(place, fmt::format("'{}' is no key of grid or search; {}", shorten(name, 60),
                                   suggestion(name, keys_in_order_)));
      }
      open.push_back(name);
    }
    const std::function<void(const Expr&)> follow = [&](const Expr& expr) {
      if (expr->op == Op::name) open.push_back(expr->text);
      if (model::is_among(info(expr->op).symbol, "+ - * % ^ min max"))
        std::for_each(expr->args.begin(), expr->args.end(), follow);
    };
    while (!open.empty()) {
      const std::string name = std::move(open.back());
      open.pop_back();
      if (whole_.insert(name).second && definitions_.contains(name)) follow(claim_.let.at(name));
    }
  }

  void make_simulator(const Parameters& defaults) {
    std::vector<std::string> names = keys_in_order_;
    for (const std::string& name : survey_.parameters) {
      if (!keys_.contains(name)) names.push_back(name);
    }
    auto described = std::make_shared<ClaimModel>(*claim_.model);
    described->variables.assign(globals_.begin(), globals_.end());
    described->parsed = parsed_;
    described->fingerprint = fingerprint_;
    described->unread.clear();
    std::vector<ParameterSpec> read;
    for (const std::string& name : names) {
      const ParameterSpec* known = claim_.parameter(name);
      if (known != nullptr && !known->domain.choices.empty()) {
        read.push_back(*known);
        continue;
      }
      // A grid rounds the expression of a whole parameter, but a definition keeps its value.
      const bool whole = whole_.contains(name) && keys_.contains(name);
      const Value* usual = defaults.find(name);
      (survey_.parameters.contains(name) ? read : described->unread)
          .push_back({.name = name,
                      .fallback = usual != nullptr ? *usual : Value(0.0),
                      .domain = whole ? Domain::counts(-1e15, 1e15) : Domain()});
    }
    claim_.model = std::move(described);
    claim_.simulator = std::make_shared<Simulator>(simulator_with_(std::move(read)));
  }

  void check_value(const std::string& key, const Expr& value) const {
    const Expr& size = value->op == Op::negate ? value->args[0] : value;
    if (size->op != Op::number || !whole_.contains(key) || size->value == std::floor(size->value))
      return;
    fail_at(value->place, fmt::format("{} must be a whole number, since it {}", key,
                                      survey_.whole.contains(key)
                                          ? "reaches a size, a count, an index or a loop's limit"
                                          : "is listed in whole, or a whole let name uses it"));
  }

  Claim& claim_;
  std::shared_ptr<const model::Model> parsed_;
  std::function<Simulator(std::vector<ParameterSpec>)> simulator_with_;
  bool is_function_ = false;
  std::uint64_t fingerprint_ = 0;
  NameSet keys_;
  std::vector<std::string> keys_in_order_;
  /// Each value that the file gives a key.
  std::vector<std::pair<std::string, Expr>> written_;
  NameSet definitions_;
  NameSet globals_;
  NameSet whole_;
  model::Survey survey_;
};

}  // namespace

std::size_t adopt_model(Claim& claim, const std::shared_ptr<const model::Model>& parsed,
                        const std::vector<PlacedName>& whole) {
  return ModelAdopter(claim).adopt(*parsed, whole);
}

void adopt_function(Claim& claim, const std::shared_ptr<const TrialFunction>& function,
                    const std::vector<PlacedName>& whole) {
  ModelAdopter(claim).adopt(function, whole);
}

}  // namespace genbound
