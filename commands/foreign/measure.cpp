#include "commands/foreign/measure.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/deep/measure_output.hpp"
#include "deep/measures/measures.hpp"

namespace genbound::commands {
namespace {

constexpr std::size_t usual_batch = 128;

void require_finite_weights(const deep::WeightLayout& layout, const deep::Weights& weights,
                            const char* whose) {
  if (weights.empty()) return;
  for (const deep::TensorSpec& tensor : layout.tensors) {
    for (const float value : std::span(weights).subspan(tensor.offset, tensor.size())) {
      if (std::isfinite(value)) continue;
      fail("'{}' of {} holds {}; its training may have diverged", shorten(tensor.name, 80), whose,
           value);
    }
  }
}

deep::Scores finite_scores(const deep::ForeignClassifier& classifier, deep::Split split,
                           std::size_t count) {
  deep::Scores scores = classifier.scores_on(split, 0, count);
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isfinite(scores.losses[i])) continue;
    fail("the model's logits for {} example {} are NaN or infinite",
         split == deep::Split::train ? "training" : "test", i);
  }
  return scores;
}

std::uint64_t hash_of_floats(const std::vector<float>& values) {
  return stable_hash({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

std::vector<deep::LayerMeasures> foreign_layers(const deep::ForeignNetwork& network,
                                                const Context& context) {
  std::optional<TensorFile> first;
  if (!network.initial.empty()) first = deep::matrices_of(network.layout, network.initial);
  return deep::layers_of(deep::matrices_of(network.layout, network.weights),
                         first ? &*first : nullptr, context.sink());
}

/// Computes those that apply, and gives the others their reasons.
std::vector<deep::Measure> applicable_measures(deep::Classifier& classifier,
                                               const deep::MeasureInputs& inputs,
                                               const Texts& names, const NetworkFacts& facts) {
  std::vector<deep::Measure> measures;
  for (const auto& [name, reason] : facts.inapplicable)
    measures.push_back({name, undefined, reason});
  const std::vector<deep::Measure> computed =
      deep::baseline_measures(classifier, inputs, deep::lacking_from(measures, names));
  measures.insert(measures.end(), computed.begin(), computed.end());
  return deep::picked_from(measures, names);
}

Json foreign_json(const MeasureResult& result, const ForeignMeasureRequest& request,
                  const deep::ForeignNetwork& network, const NetworkFacts& facts) {
  const bool has_initial = !network.initial.empty();
  Json body = measured_json(result, network.test_labels.size());
  std::string finding = fmt::format("{} gets {}% of the training examples right", facts.name,
                                    brief(100 * result.train.accuracy));
  if (!network.test_labels.empty())
    finding += fmt::format(", and {}% of the test examples", brief(100 * result.test.accuracy));
  body["finding"] =
      finding +
      (has_initial || request.measures ? "." : ". The distances need its initial weights.");
  std::string assumption = fmt::format(
      "The model itself was run, in evaluation mode, and its output taken for logits. It had {} "
      "folded.",
      network.layout.normed.empty() ? "no batch norm"
                                    : counted(network.layout.normed.size(), "batch norm"));
  for (const std::string& note : facts.notes) assumption += fmt::format(" Note that {}.", note);
  body["assumption"] = assumption;
  body["settings"] = {{"model", facts.name},
                      {"init", has_initial ? "given" : ""},
                      {"loss", request.loss.value_or("cross-entropy")}};
  body["data"] = {{"name", facts.data_name},
                  {"train_size", network.train_labels.size()},
                  {"test_size", network.test_labels.size()},
                  {"classes", network.classes()}};
  return body;
}

}  // namespace

Options ForeignMeasureRequest::options() {
  return Options{{"--measures", "NAME",
                  "all (the default), or names such as l2_norm,asam_sharpness", &measures},
                 {"--loss", "cross-entropy|mse", "What the model was trained by", &loss},
                 {"--batch", "N", "Examples in a step of the training, and here (default 128)",
                  &batch, Domain::counts(1, 1e6)},
                 {.name = "--epoch-losses",
                  .value = "X,...",
                  .help = "The mean training loss of each epoch, for the steps",
                  .field = &epoch_losses,
                  .domain = Domain::from(0),
                  .needs = {"--batch"}}} +
         run_options();
}

MeasureResult execute(const ForeignMeasureRequest& request, const deep::ForeignNetwork& network,
                      const NetworkFacts& facts, const Context& context) {
  Run run("measure", request, in_words(request, {"deep", "measure"}), context);
  run.result().update({{"command", facts.call}, {"device", facts.device}});
  const Texts names = deep::measures_named(request.measures.value_or("all"));
  const std::size_t batch = request.batch.value_or(usual_batch);
  require_finite_weights(network.layout, network.weights, "the model");
  require_finite_weights(network.layout, network.initial, "the initial weights");
  deep::ForeignClassifier classifier(
      network, request.loss == "mse" ? deep::LossKind::mse : deep::LossKind::cross_entropy, batch);
  for (const std::string& note : facts.notes) context.warn(note);

  const Stopwatch clock;
  classifier.set_weights(network.weights);
  const deep::Scores train =
      finite_scores(classifier, deep::Split::train, network.train_labels.size());
  const deep::Scores test =
      finite_scores(classifier, deep::Split::test, network.test_labels.size());
  for (const auto* values : {&network.weights, &network.initial, &train.losses, &test.losses})
    run.add_input(hash_of_floats(*values));
  run.start();

  MeasureResult result{.architecture = facts.name,
                       .train = {train.loss(), train.accuracy()},
                       .test = {test.loss(), test.accuracy()},
                       .layers = foreign_layers(network, context)};
  const deep::MeasureInputs inputs{.train_size = network.train_labels.size(),
                                   .initial = network.initial.empty() ? nullptr : &network.initial,
                                   .epoch_losses = request.epoch_losses,
                                   .batch = static_cast<int>(batch),
                                   .seed = request.seed_or_default(),
                                   .scores = &train,
                                   .progress = context.sink(),
                                   .layers = &result.layers};
  result.measures = applicable_measures(classifier, inputs, names, facts);
  Json body = foreign_json(result, request, network, facts);
  body["elapsed_seconds"] = clock.seconds();
  result.output = run.finish(body, measured_text(body));
  return result;
}

}  // namespace genbound::commands
