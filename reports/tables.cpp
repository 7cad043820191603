#include "reports/tables.hpp"

#include "io/records_csv.hpp"

namespace genbound {
namespace {

void put_ends(Json& record, const std::string& key, const Json& interval) {
  record[key + "_low"] = interval.is_array() ? interval.at(0) : Json();
  record[key + "_high"] = interval.is_array() ? interval.at(1) : Json();
}

void copy_fields(const Json& from, Json& to, std::initializer_list<std::string> keys) {
  for (const std::string& key : keys) {
    to[key] = from.value(key, Json());
    if (from.contains(key + "_interval")) put_ends(to, key, from[key + "_interval"]);
  }
}

}  // namespace

std::string claims_csv(const Json& claims) {
  std::vector<Json> records;
  for (const Json& claim : claims) {
    copy_fields(
        claim, records.emplace_back(),
        {"id", "verdict", "expected", "evidence", "vacuous", "tightness", "statement", "finding"});
  }
  return records_csv(records);
}

std::string cells_csv(const Json& claims) {
  std::vector<Json> records;
  for (const Json& claim : claims) {
    for (const Json& cell : claim.at("cells")) {
      Json& record = records.emplace_back(Json{{"id", claim.at("id")}});
      copy_fields(cell, record,
                  {"verdict", "evidence", "vacuous", "lhs", "rhs", "tightness", "failure",
                   "allowed_failure", "needed_constant", "trials", "note"});
      for (const auto& item : cell.at("params").items())
        record["param_" + item.key()] = item.value();
    }
  }
  return records_csv(records);
}

std::string scalars_csv(const Json& objects) {
  std::vector<Json> records;
  for (const Json& object : objects) {
    Json& record = records.emplace_back();
    for (const auto& item : object.items()) {
      if (!item.value().is_structured()) copy_fields(object, record, {item.key()});
    }
  }
  return records_csv(records);
}

std::string runs_csv(const Json& runs) {
  std::vector<Json> rows;
  for (const Json& run : runs) {
    Json& row = rows.emplace_back();
    for (const auto& item : run.items()) {
      const std::string& key = item.key();
      if (key.ends_with("_interval")) {
        put_ends(row, key.substr(0, key.rfind('_')), item.value());
      } else if (!key.ends_with("_reason") && !item.value().is_structured()) {
        row[key] = item.value();
      }
    }
  }
  return records_csv(rows);
}

std::string quantities_csv(const Json& quantities) {
  std::vector<Json> records;
  for (const auto& item : quantities.items()) {
    copy_fields(item.value(), records.emplace_back(Json{{"quantity", item.key()}}),
                {"mean", "se", "reason"});
  }
  return records_csv(records);
}

}  // namespace genbound
