#pragma once

#include "sim/model/trace/object.hpp"

/// Variables, and what becomes of them where trials that went different ways meet again.
namespace genbound::model {

struct Variable {
  Object object;
  /// If not empty, the trials that have given it a value.
  Array defined;
};

/// The variables of the top level, or of one call.
struct Scope {
  /// Null at the top level, where each name has a variable.
  const Statement* function = nullptr;
  /// Where the function was defined, and whence it was called.
  Scope* outer = nullptr;
  Scope* caller = nullptr;
  std::vector<Variable> variables;

  /// Null if the name is not local.
  Variable* find(Name name);
  /// Another name that may see a write to `part` of the object, which is the value of `own`.
  std::optional<Name> other_name_for(const Object& object, const Array& part,
                                     const Variable* own) const;
  /// Whether no other name may see a write to the variable's array.
  bool has_alone(const Variable& variable) const;
  /// Keeps the lists of viewed storages from growing with every turn of a loop.
  void forget_lone_views(Variable& variable) const;
};

/// `a` where the scalar condition holds, else `b`.
Variable merged(Tape& tape, const Array& condition, const Variable& a, const Variable& b);

/// The end of a loop or of a call, which trials reach at different times. It keeps what each had.
class Exit {
 public:
  Exit(const Tape& tape, std::size_t variables)
      : born_at_(tape.now()), mask_(tape.mask.id), kept_(variables) {}

  /// The trials of the mask arrive with these variables.
  void arrive(Tape& tape, std::span<const Variable> variables);
  bool is_reached() const { return reached_; }
  /// Whether all the trials that set out arrived together.
  bool is_plain() const { return plain_; }
  /// The trials that have arrived.
  const Array& arrivals() const { return arrivals_.array; }
  Variable variable(std::size_t i) const;

 private:
  void keep(Tape& tape, Object& kept, const Object& object) const;

  struct Kept {
    Object object;
    Object defined;
  };

  std::uint32_t born_at_;
  std::uint32_t mask_;
  bool reached_ = false;
  bool plain_ = false;
  std::vector<Kept> kept_;
  Object arrivals_;
};

}  // namespace genbound::model
