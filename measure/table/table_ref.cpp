#include "measure/table/table_ref.hpp"

#include <mutex>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "measure/random_labels.hpp"
#include "measure/table/training.hpp"

namespace genbound {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t most_candidates = 1000;

/// The rows, standardised by the training part. Classes are one-hot.
struct Split {
  Task task;
  Design x;
  MatrixXd y;
  Design test_x;
  MatrixXd test_y;
  double target_variance = 1;
};

Task choose_task(const Dataset& data, const TableOptions& options) {
  const bool logistic = std::any_of(options.models.begin(), options.models.end(),
                                    [](const Model& m) { return m.kind == Model::Kind::logistic; });
  const bool classes = logistic || data.target.empty() || data.classes.levels.size() == 2;
  const Task task = options.task.value_or(classes ? Task::classify : Task::regress);
  if (task == Task::regress && logistic) fail("the logistic model needs --task classify");
  if (task == Task::regress && data.target.empty())
    fail("{}: the target '{}' is text, so it needs --task classify", data.source, data.target_name);
  const std::size_t count = data.classes.levels.size();
  if (task == Task::classify && (count == 0 || (count > 20 && 2 * count > data.rows))) {
    fail(
        "{}: the target '{}' has too many distinct values to be a class (the limit is {}, and "
        "beyond 20, half the rows){}",
        data.source, data.target_name, most_classes,
        data.target.empty() ? "; is it an identifier?" : "; use --task regress");
  }
  return task;
}

/// Returns the variance that it removed; a variable that is constant in training stays unscaled.
VectorXd standardise(MatrixXd& train, MatrixXd& test) {
  const VectorXd mean = train.rowwise().mean();
  train.colwise() -= mean;
  test.colwise() -= mean;
  VectorXd variance = VectorXd::Zero(mean.size());
  for (Index row = 0; row < train.cols(); ++row) variance += train.col(row).cwiseAbs2();
  variance /= static_cast<double>(train.cols());
  const VectorXd scale = (variance.array() > 0).select(variance.array().rsqrt(), 1);
  train.array().colwise() *= scale.array();
  test.array().colwise() *= scale.array();
  return variance;
}

MatrixXd labels_of(const Dataset& data, Task task, std::span<const Index> rows) {
  MatrixXd y =
      MatrixXd::Zero(task == Task::regress ? 1 : std::ssize(data.classes.levels), std::ssize(rows));
  for (Index i = 0; i < y.cols(); ++i) {
    const auto row = static_cast<std::size_t>(rows[static_cast<std::size_t>(i)]);
    y(task == Task::regress ? 0 : data.classes.codes[row], i) =
        task == Task::regress ? data.target[row] : 1;
  }
  return y;
}

MatrixXd dense_features(const Dataset& data, std::span<const Index> rows) {
  MatrixXd x(data.features.size(), rows.size());
  for (Index i = 0; i < x.cols(); ++i) {
    const auto row = static_cast<std::size_t>(rows[static_cast<std::size_t>(i)]);
    for (Index f = 0; f < x.rows(); ++f)
      x(f, i) = data.features[static_cast<std::size_t>(f)].values[row];
  }
  return x;
}

void set_features(Split& split, const Dataset& data, std::span<const Index> train,
                  std::span<const Index> test) {
  if (is_sparse(data)) {
    split.x = Design(sparse_features(data, train, train));
    split.test_x = Design(sparse_features(data, test, train));
    return;
  }
  MatrixXd x = dense_features(data, train);
  MatrixXd test_x = dense_features(data, test);
  if (!standardise(x, test_x).allFinite())
    fail("{}: some values are too large to square", data.source);
  split.x = Design(std::move(x));
  split.test_x = Design(std::move(test_x));
}

/// Replaces this part of the labels, chosen at random, by noise.
void randomise(MatrixXd& y, Task task, double part, Draws draws) {
  const auto classes = static_cast<std::size_t>(task == Task::classify ? y.rows() : 0);
  for (Index row = 0; row < y.cols(); ++row) {
    const std::optional<double> label = random_label(classes, part, draws);
    if (!label) continue;
    y.col(row).setConstant(task == Task::regress ? *label : 0);
    if (task == Task::classify) y(static_cast<Index>(*label), row) = 1;
  }
}

Split split_rows(const Dataset& data, const TableOptions& options) {
  Split split{choose_task(data, options)};
  const auto held =
      static_cast<std::size_t>(std::round(options.holdout * static_cast<double>(data.rows)));
  if (options.holdout > 0 && (held < 2 || data.rows - held < 2)) {
    fail("{}: --holdout {} of {} rows leaves too few on one side", data.source, options.holdout,
         data.rows);
  }
  require_memory(
      16.0 * static_cast<double>(
                 data.rows * ((is_sparse(data) ? 0 : data.features.size()) +
                              data.classes.levels.size() * (split.task == Task::classify ? 2 : 0))),
      data.source);
  Draws draws({options.seed, stable_hash("holdout")}, 0);
  std::vector<Index> order = shuffled(static_cast<Index>(data.rows), draws);
  std::sort(order.begin() + static_cast<Index>(held), order.end());
  const auto test = std::span(order).first(held);
  const auto train = std::span(order).subspan(held);
  set_features(split, data, train, test);
  split.y = labels_of(data, split.task, train);
  split.test_y = labels_of(data, split.task, test);
  if (split.task == Task::regress) split.target_variance = standardise(split.y, split.test_y)[0];
  if (!std::isfinite(split.target_variance))
    fail("{}: some values are too large to square", data.source);
  if (split.target_variance == 0)
    fail("{}: the target is constant on the training rows", data.source);
  randomise(split.y, split.task, options.label_noise,
            {{options.seed, stable_hash("label noise")}, 0});
  return split;
}

/// One over the largest curvature that a linear model's loss can have, at which gradient descent is
/// sure to descend. The features are centred, so the intercept's is 1.
double safe_rate(const Design& x) {
  const double curvature = x.squared_spectral_norm() / static_cast<double>(x.rows());
  return round_to_digits(1 / std::max(curvature, 1.0), 2);
}

template <class T>
std::vector<T> or_default(const std::vector<T>& given, T fallback) {
  return given.empty() ? std::vector<T>{fallback} : given;
}

std::vector<Recipe> list_recipes(const Split& split, const TableOptions& options) {
  const auto rows = static_cast<std::size_t>(split.x.rows());
  std::vector<Recipe> recipes;
  for (const Model& model :
       or_default(options.models,
                  {split.task == Task::regress ? Model::Kind::linear : Model::Kind::logistic})) {
    const bool deep = model.kind == Model::Kind::mlp;
    const bool adam = options.adam.value_or(deep);
    const double usual_rate = !options.rates.empty() ? 0
                              : adam                 ? 0.001
                              : deep                 ? 0.05
                                                     : safe_rate(split.x);
    for (const double rate : or_default(options.rates, usual_rate)) {
      for (const std::size_t epochs : or_default<std::size_t>(options.epochs, deep ? 100 : 500)) {
        for (const std::size_t batch : or_default<std::size_t>(options.batches, deep ? 64 : rows)) {
          recipes.push_back({model, adam, rate, epochs, std::min(batch, rows)});
          if (recipes.size() > most_candidates)
            fail("the lists give more than {} candidates", most_candidates);
        }
      }
    }
  }
  return recipes;
}

bool is_squared(const Model& model, Task task) {
  return task == Task::regress || model.kind == Model::Kind::linear;
}

Network network_for(const Model& model, const Split& split) {
  std::vector<Index> widths{split.x.features()};
  for (const std::size_t width : model.hidden) widths.push_back(static_cast<Index>(width));
  widths.push_back(split.y.rows());
  double values = 0;
  for (std::size_t l = 1; l < widths.size(); ++l)
    values += static_cast<double>(widths[l]) * (4 * static_cast<double>(widths[l - 1]) + 2000);
  require_thread_memory(8 * values, "model " + model.name());
  return {widths,
          is_squared(model, split.task) ? TrainingLoss::squared : TrainingLoss::cross_entropy};
}

/// From the trainer's ½‖·‖² on standardised labels to a mean squared error.
double loss_unit(const Model& model, const Split& split) {
  return is_squared(model, split.task) ? 2 * split.target_variance : 1;
}

void score_holdout(CandidateRef& candidate, Network& network, const VectorXd& parameters,
                   const Split& split) {
  double loss = 0;
  double wrong = 0;
  in_pieces(split.test_x.rows(), [&](Index first, Index count) {
    const Design::Piece x{split.test_x, first, count};
    loss += network.loss(parameters, x, split.test_y.middleCols(first, count));
    const MatrixXd& scores = network.outputs(parameters, x);
    for (Index row = 0; row < count; ++row) {
      Index guess = 0;
      scores.col(row).maxCoeff(&guess);
      wrong += 1 - split.test_y(guess, first + row);
    }
  });
  const auto rows = static_cast<double>(split.test_x.rows());
  candidate.test_loss = loss_unit(candidate.recipe.model, split) * loss / rows;
  candidate.test_error =
      split.task == Task::classify
          ? wrong / rows
          : 2 * loss / (split.test_y.array() - split.test_y.mean()).square().sum();
}

/// Run 0 is on the real labels. All candidates get the same random labels, so that they differ by
/// their recipes alone.
void run_one(CandidateRef& candidate, std::size_t run, const Split& split, std::uint64_t seed,
             const std::function<void()>& on_epoch) {
  MatrixXd y = split.y;
  if (run > 0) randomise(y, split.task, 1, noise_draws(seed, run));
  Network network = network_for(candidate.recipe.model, split);
  Trained trained =
      train(network, candidate.recipe, split.x, y, {{seed, stable_hash("training")}, 0}, on_epoch);
  for (double& loss : trained.curve.losses) loss *= loss_unit(candidate.recipe.model, split);
  if (run == 0 && split.test_x.rows() > 0 && !std::isnan(trained.curve.losses.back())) {
    score_holdout(candidate, network, trained.parameters, split);
  }
  (run == 0 ? candidate.real : candidate.noise[run - 1]) = std::move(trained.curve);
}

LossChange change_of(const Curve& curve) {
  return {curve.losses.front(), curve.losses.back()};
}

}  // namespace

TableRef ref_from_table(const Dataset& data, const TableOptions& options) {
  const Split split = split_rows(data, options);
  TableRef result{split.task, static_cast<std::size_t>(split.x.rows()),
                  static_cast<std::size_t>(split.test_x.rows())};
  const std::size_t runs = options.noise_repeats + 1;
  double epochs = 0;
  for (const Recipe& recipe : list_recipes(split, options)) {
    result.candidates.push_back(
        {.recipe = recipe, .noise = std::vector<Curve>(options.noise_repeats)});
    epochs += static_cast<double>(runs * recipe.epochs);
  }

  std::mutex reporting;
  double done = 0;
  parallel_for(runs * result.candidates.size(), [&](std::size_t job) {
    run_one(result.candidates[job / runs], job % runs, split, options.seed, [&] {
      const std::lock_guard lock(reporting);
      if (options.progress) options.progress("training", ++done / epochs);
    });
  });

  for (CandidateRef& candidate : result.candidates) {
    std::vector<LossChange> noise;
    for (const Curve& curve : candidate.noise) noise.push_back(change_of(curve));
    candidate.ref = ref_complexity(change_of(candidate.real), noise);
  }
  const auto rank = [](const CandidateRef& candidate) {
    return std::isnan(candidate.ref.ref) ? infinity : candidate.ref.ref;
  };
  std::stable_sort(result.candidates.begin(), result.candidates.end(),
                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return result;
}

}  // namespace genbound
