#include "commands/foreign/measure.hpp"
#include "python/binding/arrays.hpp"
#include "python/binding/parts.hpp"

namespace genbound::python {
namespace {

/// From a genbound.torch._layout.Layout.
deep::WeightLayout weight_layout_of(nb::handle given) {
  using Role = deep::TensorSpec::Role;
  deep::WeightLayout layout{.parameter_count =
                                nb::cast<std::size_t>(given.attr("parameter_count"))};
  for (const nb::handle entry : given.attr("entries")) {
    deep::TensorSpec tensor{
        .name = from_python(entry.attr("name")),
        // The measures tell matrices from the rest, and no more.
        .role = nb::cast<bool>(entry.attr("is_matrix")) ? Role::weight : Role::bias,
        .offset = nb::cast<std::size_t>(entry.attr("offset"))};
    for (const nb::handle size : entry.attr("shape"))
      tensor.shape.push_back(nb::cast<std::int64_t>(size));
    layout.tensors.push_back(std::move(tensor));
  }
  for (const nb::handle layer : given.attr("normed")) {
    const auto number = [&](const char* name) { return nb::cast<std::size_t>(layer.attr(name)); };
    layout.normed.push_back(
        {number("channels"), number("row_length"), number("filter"),
         layer.attr("bias").is_none() ? std::nullopt : std::optional(number("bias")),
         number("gamma"), number("beta"), number("running_mean"), number("running_variance"),
         static_cast<float>(nb::cast<double>(layer.attr("epsilon")))});
  }
  return layout;
}

/// What `method` of the network returns for the arguments that `arguments()` makes.
template <class T, class Arguments>
std::vector<T> network_answer(Call& call, nb::handle network, const char* method,
                              const Arguments& arguments) {
  std::vector<T> values;
  call.in_python([&] { values = vector_of<T>(network.attr(method)(*arguments())); });
  return values;
}

/// From a genbound.torch._network.Network.
deep::ForeignNetwork foreign_network_of(nb::handle given, Call& call) {
  deep::ForeignNetwork network{.layout = weight_layout_of(given.attr("layout")),
                               .weights = vector_of<float>(given.attr("weights")()),
                               .initial = vector_of<float>(given.attr("initial")),
                               .outputs = nb::cast<int>(given.attr("outputs")),
                               .train_labels = vector_of<std::int32_t>(given.attr("train_labels")),
                               .test_labels = vector_of<std::int32_t>(given.attr("test_labels"))};
  network.load = [given, &call](const deep::Weights& weights) {
    call.in_python([&] { given.attr("load")(buffer_of(weights)); });
  };
  network.logits = [given, &call](deep::Split split, std::size_t first, std::size_t count) {
    return network_answer<float>(call, given, "logits", [&] {
      return nb::make_tuple(split == deep::Split::test, first, count);
    });
  };
  network.batch_logits = [given, &call](std::size_t first, std::size_t count) {
    return network_answer<float>(call, given, "batch_logits",
                                 [&] { return nb::make_tuple(first, count); });
  };
  network.gradient = [given, &call](const std::vector<float>& slopes) {
    return network_answer<float>(call, given, "gradient",
                                 [&] { return nb::make_tuple(buffer_of(slopes)); });
  };
  network.logits_of_ones = [given, &call](const std::vector<double>& values) {
    return network_answer<double>(call, given, "logits_of_ones",
                                  [&] { return nb::make_tuple(buffer_of(values)); });
  };
  return network;
}

commands::NetworkFacts network_facts_of(nb::handle document) {
  const Json facts = parse_json(from_python(document), "the model's description");
  return {facts.at("call"),   facts.at("name"),         facts.at("data_name"),
          facts.at("device"), facts.at("inapplicable"), facts.at("notes")};
}

nb::tuple measure_network(nb::handle given, nb::handle described, nb::handle pairs,
                          nb::handle front) {
  const auto request = commands::from_words(commands::ForeignMeasureRequest(), arguments_of(pairs));
  Call call(front);
  const deep::ForeignNetwork network = foreign_network_of(given, call);
  const commands::NetworkFacts facts = network_facts_of(described);
  return call.run([&] { return execute(request, network, facts, call.context()).output; });
}

}  // namespace

void bind_networks(nb::module_& module) {
  module.def("measure_network", measure_network);
}

}  // namespace genbound::python
