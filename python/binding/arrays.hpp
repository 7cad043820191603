#pragma once

#include <nanobind/ndarray.h>

#include "python/binding/call.hpp"

/// Vectors cross as copies, since a traceback can keep a view for longer than its memory lasts.
namespace genbound::python {

template <class T>
std::vector<T> vector_of(nb::handle array) {
  const auto values = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(array);
  return {values.data(), values.data() + values.size()};
}

/// For numpy.frombuffer.
template <class T>
nb::bytearray buffer_of(const std::vector<T>& values) {
  return nb::bytearray(values.data(), values.size() * sizeof(T));
}

}  // namespace genbound::python
