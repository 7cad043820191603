#include <algorithm>

#include "base/text.hpp"
#include "sim/model/limits.hpp"
#include "sim/model/trace/built_ins.hpp"
#include "sim/model/trace/mistake.hpp"
#include "sim/model/trace/numpy.hpp"
#include "sim/model/trace/tracer.hpp"

namespace genbound::model {
namespace {

const Mask nobody{.is_nobody = true};

bool may_leave(const std::vector<Statement>& block, bool by_break) {
  using enum Statement::Form;
  return std::any_of(block.begin(), block.end(), [&](const Statement& statement) {
    if (statement.form == give_back || (statement.form == leave_loop && by_break)) return true;
    return statement.form != define &&
           (may_leave(statement.body, by_break && statement.form != loop) ||
            may_leave(statement.otherwise, by_break));
  });
}

/// Refuses a loop after its first turns, if the rest are sure to be far too many.
void foresee(Tape& tape, const Statement& loop, std::uint32_t mask_at_first, double operations,
             double turns) {
  constexpr double margin = 4;
  // A `break` that depends on a draw leaves every turn to be written out.
  const bool may_end_early = tape.mask.id == mask_at_first && may_leave(loop.body, true);
  if (operations * turns <= margin * most_operations || may_end_early) return;
  tape.position = loop.position;
  refuse_size(
      "with this loop written out, the model has about {} operations; the limit is {}. Work on "
      "whole arrays, or shorten the loop",
      brief(tape.operations() + operations * turns), brief(most_operations));
}

}  // namespace

void Tracer::execute(const Block& block) {
  for (const Statement& statement : block) {
    if (tape_.mask.is_nobody) return;
    const Mask before = tape_.mask;
    try {
      execute(statement);
    } catch (const Fault& fault) {
      if (!before.condition) throw;
      tape_.mask = before;
      postpone(fault);
    }
  }
}

void Tracer::postpone(const Fault& fault) {
  tape_.position = fault.position;
  tape_.check_unreached(fault.cause);
  tape_.mask = nobody;
  postponed_ = fault;
}

void Tracer::execute(const Statement& statement) {
  const Temporarily deeper(depth_, depth_ + 1);
  tape_.position = statement.position;
  switch (statement.form) {
    case Statement::Form::assign: return assign(statement);
    case Statement::Form::update: return update(statement);
    case Statement::Form::loop: return loop(statement);
    case Statement::Form::leave_loop: return leave_loop();
    case Statement::Form::branch: return branch(statement);
    case Statement::Form::give_back: return give_back(evaluate(statement.parts[0]));
    case Statement::Form::assertion: return require(statement.parts[0], false);
    case Statement::Form::evaluate: evaluate(statement.parts[0]); return;
    case Statement::Form::define: {
      Object function(Object::Type::function);
      function.function = &statement;
      function.closure = scope_;
      for (const Expression& fallback : statement.parts)
        function.items.push_back(evaluate(fallback));
      *scope_->find(statement.name) = {std::move(function)};
    }
  }
}

void Tracer::assign(const Statement& statement) {
  const Expression& first = statement.parts[0];
  const Expression& source = statement.parts.back();
  const bool may_choose =
      depth_ == 1 && first.form == Expression::Form::name && source.form == Expression::Form::call;
  const auto* choice =
      may_choose ? std::get_if<std::string>(parameters_.find(model_.names[first.name])) : nullptr;
  const bool chooses = choice != nullptr && model_.names[source.parts[0].name].starts_with("any_");
  const Object value = chooses ? call(source, choice) : evaluate(source);
  if (chooses) choices_.push_back({model_.names[first.name], tape_.copy(array_in(value))});
  for (std::size_t t = 0; t + 1 < statement.parts.size(); ++t) assign(statement.parts[t], value);
}

void Tracer::assign(const Expression& target, const Object& value) {
  if (target.form == Expression::Form::name) {
    *scope_->find(target.name) = {value};
    return;
  }
  if (target.form == Expression::Form::subscript) {
    const Selection selection = target_of(target);
    return selection.write(tape_, as_array(tape_, value));
  }
  tape_.position = target.position;
  std::vector<Object> items = value.items;
  if (value.type != Object::Type::tuple) {
    const Array& x = array_in(value);
    if (x.rank == 0 || static_cast<std::size_t>(x.size(0)) != target.parts.size()) {
      refuse("the shape {} cannot be unpacked into {} parts", shape_text(shape_of(x)),
             target.parts.size());
    }
    for (std::int32_t i = 0; i < x.size(0); ++i)
      items.push_back(value.seen_as(Selection{at_index(x, 0, i)}.read(tape_)));
  }
  if (items.size() != target.parts.size())
    refuse("{} cannot be unpacked into {} parts", counted(items.size(), "value"),
           target.parts.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    assign(target.parts[i], items[i]);
    const Array& written = items[i].array;
    // NumPy's X[i], X[j] = X[j], X[i] loses a row.
    const bool overwrites = target.parts[i].form == Expression::Form::subscript && written.rank > 0;
    for (std::size_t later = i + 1; overwrites && later < items.size(); ++later) {
      const Array changed = array(target.parts[i].parts[0]);
      const Object& waiting = items[later];
      if (waiting.array.rank > 0 &&
          (waiting.array.storage == changed.storage ||
           std::count(waiting.viewed.begin(), waiting.viewed.end(), changed.storage) > 0))
        refuse("NumPy would change a value on the right before it is used; put it in copy(...)");
    }
  }
}

Selection Tracer::target_of(const Expression& subscript) {
  const Expression& owner = subscript.parts[0];
  Selection selection;
  if (owner.form == Expression::Form::subscript) {
    selection = target_of(owner);
  } else {
    const Object object = evaluate(owner);
    if (owner.form != Expression::Form::name || object.type == Object::Type::tuple)
      refuse("only the elements of an array that has a name can be assigned to");
    selection.base = array_in(object);
    refuse_shared(object, selection.base, find(owner.name));
  }
  const std::vector<Object> indices = evaluate_all(subscript, 1);
  if (selection.is_copy)
    refuse("NumPy would write to a copy here; give all the indices in one [ ]");
  if (selection.base.rank == 0) refuse("a single number has no elements to assign to");
  return selection.narrowed(tape_, indices);
}

void Tracer::refuse_shared(const Object& object, const Array& part, const Variable* own) const {
  if (const std::optional<Name> other = scope_->other_name_for(object, part, own)) {
    refuse(
        "NumPy would show this write through '{}' too; give one of the two a copy(...), or make "
        "a new array, as in x = x + y",
        model_.names[*other]);
  }
}

void Tracer::update(const Statement& statement) {
  const Expression& target = statement.parts[0];
  const bool of_name = target.form == Expression::Form::name;
  const Selection selection = of_name ? Selection{} : target_of(target);
  const Object old = of_name ? evaluate(target) : selection.read(tape_);
  const Array& before = array_in(old);
  const Array change = array(statement.parts[1]);
  tape_.position = statement.position;
  Array after = operate(tape_, statement.op, before, change);
  if (before.rank > 0) {
    if (shape_of(after) != shape_of(before)) {
      refuse("this would change the shape {} to {}; write x = x + y and the like",
             shape_text(shape_of(before)), shape_text(shape_of(after)));
    }
    if (after.kind > before.kind) {
      refuse("NumPy cannot store this result in an array of {}; write x = x + y and the like",
             before.kind == Kind::whole ? "whole numbers" : "conditions");
    }
  }
  if (!of_name) return selection.write(tape_, std::move(after));
  Variable* variable = scope_->find(target.name);
  // No other name sees the old array, so a new one will do.
  if (before.rank > 0) refuse_shared(old, before, variable);
  *variable = {std::move(after)};
}

std::vector<Variable> Tracer::variables_bound_by(const Statement& statement) {
  std::vector<Variable> variables;
  variables.reserve(statement.binds.size());
  for (const Name name : statement.binds) variables.push_back(*scope_->find(name));
  return variables;
}

void Tracer::bind(const Statement& statement, std::vector<Variable> variables) {
  for (std::size_t v = 0; v < variables.size(); ++v)
    *scope_->find(statement.binds[v]) = std::move(variables[v]);
  for (const Name name : statement.binds) scope_->forget_lone_views(*scope_->find(name));
}

void Tracer::branch(const Statement& statement) {
  const Array condition = truth_of(tape_, evaluate(statement.parts[0]));
  if (condition.is_fixed())
    return execute(condition.value() != 0 ? statement.body : statement.otherwise);

  const Mask before = tape_.mask;
  const std::size_t departures = breaks_ + returns_;
  const std::vector<Variable> at_first = variables_bound_by(statement);
  tape_.mask = tape_.narrowed(before, condition);
  execute(statement.body);
  const Mask taken = tape_.mask;
  std::vector<Variable> if_taken = variables_bound_by(statement);
  std::vector<bool> alone_if_taken;
  for (const Name name : statement.binds)
    alone_if_taken.push_back(scope_->has_alone(*scope_->find(name)));

  for (std::size_t v = 0; v < at_first.size(); ++v) *scope_->find(statement.binds[v]) = at_first[v];
  tape_.position = statement.position;
  tape_.mask = tape_.narrowed(before, operate(tape_, Operator::logical_not, condition));
  execute(statement.otherwise);
  const Mask passed = tape_.mask;

  tape_.position = statement.position;
  if (taken.is_nobody && passed.is_nobody) return;
  if (departures == breaks_ + returns_) {
    tape_.mask = before;
  } else if (taken.is_nobody || passed.is_nobody) {
    tape_.mask = taken.is_nobody ? passed : taken;
  } else {
    tape_.mask = tape_.mask_of(operate(tape_, Operator::bit_or, taken.condition, passed.condition));
  }
  if (taken.is_nobody) return;
  for (std::size_t v = 0; v < if_taken.size() && !passed.is_nobody; ++v) {
    const Variable& if_passed = *scope_->find(statement.binds[v]);
    if_taken[v] = merged(tape_, condition, if_taken[v], if_passed);
    // After a swap either name may hold either array, but in no trial do both hold the same.
    if (alone_if_taken[v] && scope_->has_alone(if_passed)) if_taken[v].object.viewed.clear();
  }
  bind(statement, std::move(if_taken));
}

void Tracer::loop(const Statement& statement) {
  std::array<double, 3> range{0, 0, 1};
  for (std::size_t i = 0; i < statement.parts.size(); ++i) {
    range[statement.parts.size() == 1 ? 1 : i] =
        fixed_whole(evaluate(statement.parts[i]), "the limit of a loop");
  }
  const auto [first, end, step] = range;
  if (step == 0) tape_.fault("the step of a range cannot be 0");
  const double turns = std::ceil((end - first) / step);

  const Mask before = tape_.mask;
  const std::size_t returns = returns_;
  const std::int32_t label = ++labels_;
  const double operations = tape_.operations();
  Passage passage{Exit(tape_, statement.binds.size()), &statement};
  const Temporarily own_breaks(breaks_, breaks_);
  const Temporarily inside(loop_, &passage);
  for (double turn = 0; turn < turns && !tape_.mask.is_nobody; ++turn) {
    constexpr double turns_to_judge_by = 16;
    if (turn == turns_to_judge_by)
      foresee(tape_, statement, before.id, (tape_.operations() - operations) / turn, turns - turn);
    const std::uint32_t mask = tape_.mask.id;
    tape_.position = statement.position;
    tape_.count_operation();
    *scope_->find(statement.name) = {tape_.number(first + turn * step, Kind::whole)};
    execute(statement.body);
    if (!tape_.mask.is_nobody && tape_.mask.id != mask) tape_.skip_to(label);
  }
  tape_.position = statement.position;
  if (!tape_.mask.is_nobody) leave_loop();
  tape_.place(label);
  if (!passage.exit.is_reached()) return;

  const bool all_arrive = passage.exit.is_plain() || returns == returns_;
  tape_.mask = all_arrive ? before : tape_.mask_of(passage.exit.arrivals());
  std::vector<Variable> variables;
  for (std::size_t v = 0; v < statement.binds.size(); ++v)
    variables.push_back(passage.exit.variable(v));
  bind(statement, std::move(variables));
}

void Tracer::leave_loop() {
  loop_->exit.arrive(tape_, variables_bound_by(*loop_->statement));
  tape_.mask = nobody;
  ++breaks_;
}

void Tracer::give_back(const Object& value) {
  if (value.type == Object::Type::function) refuse("a function can return numbers and arrays only");
  // None is no value, so that a path which no trial takes may lack a `return`.
  const Variable result{value.is_given() ? value : Object()};
  call_->exit.arrive(tape_, {&result, 1});
  tape_.mask = nobody;
  ++returns_;
}

void Tracer::require(const Expression& condition, bool by_element) {
  using enum Expression::Form;
  const auto& parts = condition.parts;
  const bool is_both = condition.form == binary && condition.operators[0] == Operator::bit_and;
  if (condition.form == logical_and || is_both) {
    for (const Expression& part : parts) require(part, by_element && is_both);
    return;
  }
  if (condition.form == Expression::Form::call && parts.size() == 2 &&
      evaluate(parts[0]).built_in == find_built_in("all") &&
      (parts[1].form == comparison || parts[1].form == binary))
    return require(parts[1], true);

  const auto check = [&](const Array& holds, const std::string& cause, const Array& shown) {
    if (!by_element) truth_of(tape_, holds);
    tape_.check(as_condition(tape_, holds), cause,
                shown ? broadcast_to(shown, shape_of(holds)) : shown);
  };
  if (condition.form != comparison) return check(array(condition), "the assert fails", {});
  Array left = array(parts[0]);
  for (std::size_t link = 0; const Operator op : condition.operators) {
    Array right = array(parts[++link]);
    tape_.position = condition.position;
    check(operate(tape_, op, left, right), "the assert fails, with the value {}",
          left.is_fixed() && !right.is_fixed() ? right : left);
    if (op == Operator::less || op == Operator::less_equal || op == Operator::equal)
      tape_.note_order(left, right);
    if (op == Operator::greater || op == Operator::greater_equal || op == Operator::equal)
      tape_.note_order(right, left);
    left = std::move(right);
  }
}

}  // namespace genbound::model
