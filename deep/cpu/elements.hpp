#pragma once

#include "deep/backend.hpp"
#include "deep/bfloat16.hpp"

/// The values of a map, in either precision.
namespace genbound::deep::cpu {

inline float get(float element) {
  return element;
}
inline float get(const Bfloat16& element) {
  return static_cast<float>(element);
}

inline void set(float& element, float value) {
  element = value;
}
/// Compilers do not vectorise the assignment of a whole struct.
inline void set(Bfloat16& element, float value) {
  element.bits = Bfloat16(value).bits;
}

/// Calls `body<T>()` with the type of a map's elements.
template <class Body>
auto with_element(Precision precision, const Body& body) {
  return precision == Precision::bf16 ? body.template operator()<Bfloat16>()
                                      : body.template operator()<float>();
}

}  // namespace genbound::deep::cpu
