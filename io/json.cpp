#include "io/json.hpp"

#include "io/error.hpp"

namespace genbound {

Json parse_json(std::string_view text, const std::string& source) {
  constexpr int deepest = 300;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest) fail("{}: nested more than {} levels deep", source, deepest);
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("{}: {}", source, message.substr(message.find("] ") + 2));
  }
}

}  // namespace genbound
