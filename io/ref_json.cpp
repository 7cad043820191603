#include "io/ref_json.hpp"

namespace genbound {

Json ref_json(const RefComplexity& ref, double train_loss, const std::string& reason) {
  Json json;
  const auto put = [&](const std::string& key, double value, Interval interval) {
    put_number(json, key, value, reason);
    json[key + "_interval"] = {json_number(interval.lo), json_number(interval.hi)};
  };
  put("ref", ref.ref, ref.ref_interval);
  put("ref_no_init", ref.no_init, ref.no_init_interval);
  put_number(json, "ref_no_noise", ref.no_noise, reason);
  put_number(json, "ref_no_signal", ref.no_signal, reason);
  put_number(json, "train_loss", train_loss, reason);
  put_number(json, "noise_loss", ref.noise_loss, reason);
  json["noise_memorised"] = ref.noise_is_memorised();
  return json;
}

}  // namespace genbound
