#include "measure/scoring/scores_json.hpp"

namespace genbound {
namespace {

void put_grid(Json& json, const GridScores& grid, const Json& axes) {
  const auto put = [](Json& object, const std::string& key, const Score& score) {
    put_number(object, key, score.value, score.reason);
  };
  json["configurations"] = grid.configurations;
  put(json, "granulated_kendall", grid.granulated_kendall);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    put(json["kendall_by_axis"], axes[axis], grid.kendall_by_axis[axis]);
  }
  put(json, "mutual_information", grid.mutual_information);
  put_number(json, "sign_error", grid.sign_errors.max, grid.sign_error_reason);
  put_number(json, "sign_error_p90", grid.sign_errors.percentile_90, grid.sign_error_reason);
  put_number(json, "sign_error_mean", grid.sign_errors.mean, grid.sign_error_reason);
  json["environments"] = grid.sign_errors.environments;
}

}  // namespace

void put_score(Json& json, const std::string& key, const Score& score) {
  put_number(json, key, score.value, score.reason);
  json[key + "_interval"] = {json_number(score.interval.lo), json_number(score.interval.hi)};
  if (!score.interval.bounded()) json[key + "_interval_reason"] = score.reason;
  json[key + "_undefined_resamples"] = score.undefined_resamples;
}

void put_measure(Json& body, const std::string& name, const MeasureScores& scores) {
  Json json{{"n", scores.n}};
  put_score(json, "pearson", scores.pearson);
  put_score(json, "spearman", scores.spearman);
  put_score(json, "kendall", scores.kendall);
  if (scores.partial) {
    json["partial_n"] = scores.partial_n;
    put_score(json, "partial", *scores.partial);
  }
  if (scores.grid) put_grid(json, *scores.grid, body.at("axes"));
  body["resamples"] = scores.resamples;
  body["measures"][name] = std::move(json);
}

}  // namespace genbound
