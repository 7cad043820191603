#include "sim/model/trace/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/trace/numpy.hpp"

namespace genbound::model {
namespace {

using Type = Object::Type;

bool is_viewing(const Object& object, const std::shared_ptr<Storage>& storage) {
  return std::count(object.viewed.begin(), object.viewed.end(), storage) > 0;
}

bool holds(const Object& object, const std::shared_ptr<Storage>& storage) {
  return object.array.storage == storage || is_viewing(object, storage) ||
         std::any_of(object.items.begin(), object.items.end(),
                     [&](const Object& item) { return holds(item, storage); });
}

bool may_see(const Object& other, const Object& object, const Array& part) {
  for (const Object& item : other.items) {
    if (may_see(item, object, part)) return true;
  }
  if (other.array.rank == 0) return false;
  if (other.array.storage == part.storage) return overlap(other.array, part);
  return is_viewing(other, part.storage) ||
         std::any_of(object.viewed.begin(), object.viewed.end(),
                     [&](const auto& storage) { return holds(other, storage); });
}

void add_other_views(Object& to, const Object& from) {
  for (const auto& storage : from.viewed) {
    if (!is_viewing(to, storage)) to.viewed.push_back(storage);
  }
}

void add_views(Object& to, const Object& from) {
  if (from.array.rank == 0) return;
  add_other_views(to, from);
  if (!is_viewing(to, from.array.storage)) to.viewed.push_back(from.array.storage);
}

/// Empty if one variable can hold either.
std::optional<Object> mismatch(const Object& a, const Object& b) {
  if (a.type == Type::unusable) return a;
  if (b.type == Type::unusable) return b;
  const bool alike = a.type == b.type && a.items.size() == b.items.size() &&
                     a.function == b.function && a.built_in == b.built_in;
  if (alike && shape_of(a.array) == shape_of(b.array)) return std::nullopt;
  Object unusable(Type::unusable);
  unusable.why_unusable = std::make_shared<std::string>(
      alike ? fmt::format("this has the shape {} in some trials and {} in others, but a shape "
                          "cannot depend on a draw",
                          shape_text(shape_of(a.array)), shape_text(shape_of(b.array)))
            : "what kind of thing this is depends on a draw; give it a number or an array of one "
              "shape on every path");
  return unusable;
}

Object either(Tape& tape, const Array& condition, const Object& a, const Object& b) {
  if (a.type == Type::unset) return b;
  if (b.type == Type::unset) return a;
  if (auto unusable = mismatch(a, b)) return *unusable;
  Object result = a;
  for (std::size_t i = 0; i < a.items.size(); ++i)
    result.items[i] = either(tape, condition, a.items[i], b.items[i]);
  if (a.type != Type::array) return result;
  const Array& x = a.array;
  const Array& y = b.array;
  const bool same_view = x.storage == y.storage && x.offset == y.offset && x.layout == y.layout;
  if (x.kind == y.kind && (same_view || (x.rank == 0 && are_same_numbers(x, y)))) {
    add_other_views(result, b);
    return result;
  }
  result = select(tape, condition, x, y);
  add_views(result, a);
  add_views(result, b);
  return result;
}

Array where_defined(Tape& tape, const Variable& variable) {
  if (variable.defined) return variable.defined;
  return tape.number(variable.object.type == Type::unset ? 0 : 1, Kind::condition);
}

/// Nothing where it is the same in all trials.
Array if_varying(const Array& defined) {
  return defined && !defined.is_fixed() ? defined : Array{};
}

}  // namespace

Variable* Scope::find(Name name) {
  if (function == nullptr) return &variables[name];
  const auto found = std::find(function->binds.begin(), function->binds.end(), name);
  if (found == function->binds.end()) return nullptr;
  return &variables[static_cast<std::size_t>(found - function->binds.begin())];
}

std::optional<Name> Scope::other_name_for(const Object& object, const Array& part,
                                          const Variable* own) const {
  for (std::size_t v = 0; v < variables.size(); ++v) {
    if (&variables[v] != own && may_see(variables[v].object, object, part))
      return function == nullptr ? static_cast<Name>(v) : function->binds[v];
  }
  return caller != nullptr ? caller->other_name_for(object, part, own) : std::nullopt;
}

bool Scope::has_alone(const Variable& variable) const {
  const Object& object = variable.object;
  return object.array.rank > 0 && !other_name_for(object, object.array, &variable);
}

void Scope::forget_lone_views(Variable& variable) const {
  std::erase_if(variable.object.viewed, [&](const std::shared_ptr<Storage>& storage) {
    for (const Scope* scope = this; scope != nullptr; scope = scope->caller) {
      for (const Variable& other : scope->variables) {
        if (&other != &variable && holds(other.object, storage)) return false;
      }
    }
    return true;
  });
}

Variable merged(Tape& tape, const Array& condition, const Variable& a, const Variable& b) {
  Variable result{either(tape, condition, a.object, b.object)};
  if (a.defined || b.defined || (a.object.type == Type::unset) != (b.object.type == Type::unset))
    result.defined = select(tape, condition, where_defined(tape, a), where_defined(tape, b));
  return result;
}

void Exit::arrive(Tape& tape, std::span<const Variable> variables) {
  plain_ = !reached_ && tape.mask.id == mask_;
  reached_ = true;
  if (plain_) {
    for (std::size_t v = 0; v < variables.size(); ++v)
      kept_[v] = {variables[v].object, variables[v].defined};
    return;
  }
  if (arrivals_.type == Type::unset) keep(tape, arrivals_, tape.number(0, Kind::condition));
  keep(tape, arrivals_, tape.number(1, Kind::condition));
  for (std::size_t v = 0; v < variables.size(); ++v) {
    keep(tape, kept_[v].object, variables[v].object);
    keep(tape, kept_[v].defined, where_defined(tape, variables[v]));
  }
}

Variable Exit::variable(std::size_t i) const {
  return {kept_[i].object, if_varying(kept_[i].defined.array)};
}

void Exit::keep(Tape& tape, Object& kept, const Object& object) const {
  if (object.type == Type::unset) return;
  const bool is_first = kept.type == Type::unset;
  if (is_first) {
    kept = object;
    kept.items.assign(object.items.size(), {});
  } else if (auto unusable = mismatch(kept, object)) {
    kept = *unusable;
    return;
  }
  for (std::size_t i = 0; i < object.items.size(); ++i) keep(tape, kept.items[i], object.items[i]);
  if (object.type != Type::array) return;

  const Array& value = object.array;
  // The first value may stand for all trials, unless the steps that copy it could be skipped.
  const bool for_all = is_first && (value.is_fixed() || !tape.may_have_skipped_since(born_at_));
  if (is_first) {
    kept.array = for_all ? tape.copy(value) : tape.room(shape_of(value), value.kind, true);
    kept.array.below = 0;
    kept.array.storage->born_at = born_at_;
    kept.array.storage->born_under = mask_;
  }
  kept.array.kind = common_kind(kept.array, value);
  if (!for_all) tape.write(kept.array, value);
  // A storage that nothing but this list holds can never be written again.
  std::erase_if(kept.viewed, [](const auto& storage) { return storage.use_count() == 1; });
  add_views(kept, object);
}

}  // namespace genbound::model
