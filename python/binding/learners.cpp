#include "commands/foreign/ref.hpp"
#include "python/binding/arrays.hpp"
#include "python/binding/parts.hpp"

namespace genbound::python {
namespace {

commands::Trainee trainee_of(nb::handle given) {
  return {from_python(given.attr("call")),
          from_python(given.attr("name")),
          {nb::cast<std::size_t>(given.attr("classes")), vector_of<double>(given.attr("labels"))}};
}

commands::ForeignRefRequest foreign_ref_request(nb::handle pairs) {
  return commands::from_words(commands::ForeignRefRequest(), arguments_of(pairs));
}

/// `given` is a genbound.torch._ref.Trainings.
nb::tuple ref_of_training(nb::handle given, nb::handle pairs, nb::handle front) {
  const commands::ForeignRefRequest request = foreign_ref_request(pairs);
  const commands::Trainee trainee = trainee_of(given);
  const std::string loss_name = from_python(given.attr("loss_name"));
  Call call(front);
  const Fitter fit = [&](const std::vector<double>& labels, std::size_t run) {
    FitOutcome outcome{};
    call.in_python([&] {
      const nb::object fitted = given.attr("fit")(buffer_of(labels), run);
      const auto number = [&](const char* name) { return nb::cast<double>(fitted.attr(name)); };
      outcome = {{number("initial_loss"), number("final_loss")},
                 number("batch_initial_loss"),
                 number("accuracy")};
    });
    return outcome;
  };
  return call.run([&] { return execute(request, trainee, fit, loss_name, call.context()).output; });
}

/// `given` is a genbound._estimators.Fits.
nb::tuple ref_of_estimator(nb::handle given, nb::handle pairs, nb::handle front) {
  const commands::ForeignRefRequest request = foreign_ref_request(pairs);
  const commands::Trainee trainee = trainee_of(given);
  Call call(front);
  const ForeignEstimator estimator{
      nb::cast<bool>(given.attr("gives_probabilities")), [&](const std::vector<double>& labels) {
        std::vector<double> predictions;
        call.in_python([&] {
          predictions = vector_of<double>(given.attr("fit_and_predict")(buffer_of(labels)));
        });
        return predictions;
      }};
  return call.run([&] { return execute(request, trainee, estimator, call.context()).output; });
}

}  // namespace

void bind_learners(nb::module_& module) {
  module.def("ref_of_training", ref_of_training);
  module.def("ref_of_estimator", ref_of_estimator);
}

}  // namespace genbound::python
