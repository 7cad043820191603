#include "reports/network_sections.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/html.hpp"
#include "reports/tables.hpp"

namespace genbound {

using html::estimate;
using html::tag;
using html::text;

std::string explained_table(const Json& object, const Glossary& fields) {
  std::vector<std::vector<std::string>> rows{{"name", "value", "meaning"}};
  for (const auto& [name, meaning] : fields) {
    if (!object.contains(name)) continue;
    const std::string reason = text(object, name + "_reason");
    rows.push_back({tag("code", name), estimate(object, name),
                    html::escape(meaning) +
                        (reason.empty() ? "" : tag("small", "Undefined: " + reason + "."))});
  }
  return html::table(rows, "explained");
}

std::string scores_table(const Json& result) {
  std::vector<std::vector<std::string>> rows{{"examples", "number", "loss", "accuracy"}};
  for (const std::string part : {"train", "test"}) {
    rows.push_back({part, text(result.at("data"), part + "_size"), estimate(result, part + "_loss"),
                    estimate(result, part + "_accuracy")});
  }
  return html::table(rows);
}

std::string measures_section(const Json& result) {
  static const Glossary measures = {
      {"l2_norm", "The norm of the weights"},
      {"l2_dist", "Their distance from the initial weights"},
      {"f_norm", "The squared norm"},
      {"f_dist", "The squared distance"},
      {"inv_margin", "One over the squared margin that nine tenths of the training examples reach"},
      {"spectral", "The logarithm of the product of the layers' squared spectral norms"},
      {"spectral_margin", "The same, with the product over the squared margin"},
      {"path_norm", "The sum, over all paths, of the product of their squared weights"},
      {"path_norm_margin", "The same, over the squared margin"},
      {"pb_i", "A PAC-Bayes term, with the prior at the initial weights"},
      {"pb_o", "The same, with the prior at the origin"},
      {"pb_flatness", "1/σ², for the noise σ that moves the training accuracy by 0.05"},
      {"pb_m_i", "As pb_i, for noise in proportion to each weight"},
      {"pb_m_o", "As pb_o, likewise"},
      {"pb_m_flatness", "As pb_flatness, likewise"},
      {"steps_1", "Epochs before the loss fell below 1, over the batch size"},
      {"steps_1_5", "The same, below 1.5"},
      {"asam_sharpness",
       "How far one step, in proportion to each weight, can raise a batch's loss"},
      {"power_law_alpha", "The mean exponent of the layers' spectra. Lower means heavier tails"}};
  if (result.value("measures", Json()).empty()) return "";
  return tag("h2", "Baseline measures") + explained_table(result["measures"], measures) +
         tag("p",
             "With m training examples, each quantity v is given as √(v/m), and the spectral ones "
             "as "
             "(v − ln m)/2, after batch norm is folded into the weights. The steps, the sharpness "
             "and the exponent are as they are. The "
             "values rank networks trained on one data set; none estimates the test error.",
             "quiet");
}

std::string measures_csv(const Json& measures) {
  Json rows = Json::array();
  for (const auto& item : measures.items()) {
    if (item.value().is_string()) continue;
    rows.push_back({{"measure", item.key()},
                    {"value", item.value()},
                    {"reason", measures.value(item.key() + "_reason", "")}});
  }
  return scalars_csv(rows);
}

std::string about_network_run(const Json& result) {
  std::vector<std::string> settings;
  for (const auto& item : result.at("settings").items()) {
    const std::string value = text(result["settings"], item.key());
    if (!value.empty())
      settings.push_back(fmt::format("{} {}", html::escape(item.key()), tag("b", value)));
  }
  const Json& data = result.at("data");
  const Json& device = result.at("device");
  // `about_run` takes `data` for a table's.
  Json run = result;
  run.erase("data");
  std::vector<std::string> notes;
  for (const std::string note : data.value("notes", Json::array()))
    notes.push_back(html::escape(note));
  return tag("h2", "Settings") + tag("p", join(settings, ", ") + ".") +
         tag("p", fmt::format("The examples are {}, in {} classes. Computed in {} on {} ({}).",
                              text(data, "name"), text(data, "classes"), text(device, "precision"),
                              text(device, "name"), text(device, "software"))) +
         (notes.empty() ? ""
                        : tag("p", fmt::format("Notes on the images: {}.", join(notes, "; ")))) +
         html::about_run(run);
}

}  // namespace genbound
