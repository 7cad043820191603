#pragma once

#include <vector>

#include "io/json.hpp"

/// What the pages of `deep sweep` and `deep online` share.
namespace genbound {

/// A setting's value, as plain text.
std::string setting_text(const Json& value);
/// The distinct values of a setting in these runs, in order.
std::vector<std::string> setting_values(const std::vector<const Json*>& runs,
                                        const std::string& name);
/// The runs of a group or a cell.
std::vector<const Json*> members_of(const Json& result, const Json& part);

/// "resnet8, 1000 images, 30 epochs", as plain text for a caption.
std::string scale_text(const Json& result);
/// The warnings, the scale beside the paper's, and the overrides.
std::string experiment_opening(const Json& result);
/// Each run's varying settings and these fields, folded away; the other settings; the machine.
std::string experiment_closing(const Json& result, const std::vector<std::string>& fields);

}  // namespace genbound
