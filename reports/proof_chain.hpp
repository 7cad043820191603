#pragma once

#include "io/json.hpp"

namespace genbound {

/// A theorem's proof as a chain of its steps, each coloured by its verdict among `claims`, with a
/// sentence on where it breaks. Empty if the claim lists no steps.
std::string proof_chain(const Json& theorem, const Json& claims);

/// A link to the claim of this ID, or just the ID if it is not among `claims`.
std::string link_to(const Json& id, const Json& claims);

}  // namespace genbound
