#include "io/records_csv.hpp"

#include "io/csv.hpp"

namespace genbound {

std::string records_csv(const std::vector<Json>& records) {
  Json keys = Json::object();
  for (const Json& record : records) keys.update(record);
  std::vector<std::vector<std::string>> rows(records.size() + 1);
  for (const auto& item : keys.items()) {
    rows[0].push_back(item.key());
    for (std::size_t r = 0; r < records.size(); ++r) {
      const Json value = records[r].value(item.key(), Json());
      rows[r + 1].push_back(value.is_null()     ? ""
                            : value.is_string() ? value.get<std::string>()
                                                : value.dump());
    }
  }
  return to_csv(rows);
}

}  // namespace genbound
