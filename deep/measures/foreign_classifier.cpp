#include "deep/measures/foreign_classifier.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/formulas.hpp"

namespace genbound::deep {
namespace {

/// With a logit of 0 for class 0 before each.
std::vector<float> as_two_classes(const std::vector<float>& logits) {
  std::vector<float> both(2 * logits.size());
  for (std::size_t i = 0; i < logits.size(); ++i) both[2 * i + 1] = logits[i];
  return both;
}

std::vector<float> of_class_one(const std::vector<float>& both) {
  std::vector<float> values(both.size() / 2);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = both[2 * i + 1];
  return values;
}

void require_logit_for_each(const std::vector<std::int32_t>& labels, const char* split,
                            const ForeignNetwork& network) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0 && labels[i] < network.classes()) continue;
    fail("{} example {} has the label {}, but the model gives {}, for the classes 0 to {}", split,
         i, labels[i], counted(network.outputs, "logit"), network.classes() - 1);
  }
}

}  // namespace

ForeignClassifier::ForeignClassifier(const ForeignNetwork& network, LossKind loss,
                                     std::size_t batch)
    : network_(network), loss_(loss), batch_(batch) {
  require_logit_for_each(network.train_labels, "training", network);
  require_logit_for_each(network.test_labels, "test", network);
  if (network.outputs == 1 && loss == LossKind::mse)
    fail("--loss mse needs an output for each class, and the model gives one in all");
}

Scores ForeignClassifier::evaluate(const Examples& examples) {
  return scores_on(Split::train, examples.at(0), examples.size());
}

Scores ForeignClassifier::scores_on(Split split, std::size_t first, std::size_t count) const {
  const std::span labels(split == Split::train ? network_.train_labels : network_.test_labels);
  Scores all;
  for (const std::size_t end = first + count; first < end; first += batch_) {
    const std::size_t length = std::min(batch_, end - first);
    const Scores part =
        scored(network_.logits(split, first, length), labels.subspan(first, length));
    all.losses.insert(all.losses.end(), part.losses.begin(), part.losses.end());
    all.margins.insert(all.margins.end(), part.margins.begin(), part.margins.end());
  }
  return all;
}

Classifier::Slope ForeignClassifier::slope_on(const Examples& batch, const Weights& weights) {
  std::vector<float> slopes;
  const double loss = batch_scores(batch, weights, &slopes).loss();
  Slope slope{loss, network_.gradient(slopes)};
  if (slope.gradient.size() != layout().parameter_count)
    fail("the model's gradient does not have one number for each of its parameters");
  return slope;
}

double ForeignClassifier::loss_on(const Examples& batch, const Weights& weights) {
  return batch_scores(batch, weights, nullptr).loss();
}

Quantity ForeignClassifier::path_sum(const Weights& folded_weights) {
  std::vector<double> values(folded_weights.begin(), folded_weights.end());
  for (double& parameter : std::span(values).first(layout().parameter_count))
    parameter *= parameter;
  const std::vector<double> logits = network_.logits_of_ones(values);
  if (logits.empty()) return Quantity::unknown("the model does not run in float64 on the CPU");
  return {std::accumulate(logits.begin(), logits.end(), 0.0)};
}

Scores ForeignClassifier::batch_scores(const Examples& batch, const Weights& weights,
                                       std::vector<float>* slopes) {
  network_.load(weights);
  const auto first = static_cast<std::size_t>(batch.at(0));
  return scored(network_.batch_logits(first, batch.size()),
                std::span(network_.train_labels).subspan(first, batch.size()), slopes);
}

Scores ForeignClassifier::scored(std::vector<float> logits, std::span<const std::int32_t> labels,
                                 std::vector<float>* slopes) const {
  const std::size_t count = labels.size();
  if (logits.size() != count * network_.outputs) {
    fail("the model gives {} for {}, though it gave {} for each before",
         counted(logits.size(), "logit"), counted(count, "example"), network_.outputs);
  }
  const bool binary = network_.outputs == 1;
  if (binary) logits = as_two_classes(logits);
  if (slopes != nullptr) slopes->resize(logits.size());
  Scores scores{std::vector<float>(count), std::vector<float>(count)};
  const Examples order = first_examples(count);
  const Cursor start{};
  const Loss loss{.kind = loss_,
                  .count = static_cast<int>(count),
                  .classes = network_.classes(),
                  .logits = logits.data(),
                  .labels = labels.data(),
                  .order = order.data(),
                  .cursor = &start,
                  .losses = scores.losses.data(),
                  .margins = scores.margins.data(),
                  .d_logits = slopes != nullptr ? slopes->data() : nullptr};
  for (const std::int32_t example : order) score_example(loss, example);
  if (binary && slopes != nullptr) *slopes = of_class_one(*slopes);
  return scores;
}

}  // namespace genbound::deep
