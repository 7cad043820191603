#include "python/binding/lending.hpp"

#include <nanobind/ndarray.h>

#include "base/text.hpp"
#include "io/table/table.hpp"
#include "sim/function/function.hpp"

namespace genbound::python {
namespace {

using Doubles = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::vector<double> doubles_of(nb::handle array) {
  const auto values = nb::cast<Doubles>(array);
  return {values.data(), values.data() + values.size()};
}

/// Numbers are written out later, without the GIL. NaN is a gap.
struct LentColumn {
  TextColumn text;
  std::vector<double> numbers;
};

Table table_of(const std::vector<LentColumn>& lent, const std::string& name) {
  std::vector<TextColumn> columns;
  for (const auto& [text, numbers] : lent) {
    TextColumn& column = columns.emplace_back(text);
    for (const double x : numbers) {
      stop_if_cancelled();
      column.cells.push_back(std::isnan(x) ? "" : exact_text(x));
    }
  }
  return Table::from_columns(columns, columns.at(0).cells.size(), name, DecimalMark::point);
}

std::function<Table()> lent_table(const std::string& name, nb::handle columns) {
  auto lent = std::make_shared<std::vector<LentColumn>>();
  for (const nb::handle column : columns) {
    LentColumn& taken = lent->emplace_back(LentColumn{{from_python(column[0])}});
    const nb::object cells = column[1];
    if (nb::isinstance<nb::list>(cells)) {
      for (const nb::handle cell : cells) taken.text.cells.push_back(from_python(cell));
    } else {
      taken.numbers = doubles_of(cells);
    }
  }
  return [lent, name] { return table_of(*lent, name); };
}

nb::dict setting_of(const Parameters& parameters) {
  nb::dict setting;
  for (const auto& [name, value] : parameters) {
    const auto* number = std::get_if<double>(&value);
    setting[name.c_str()] = number != nullptr ? nb::cast(*number) : to_python(to_text(value));
  }
  return setting;
}

Returned::Type type_named(const std::string& dtype) {
  return dtype == "bool"      ? Returned::Type::truth
         : dtype == "float32" ? Returned::Type::single_precision
                              : Returned::Type::double_precision;
}

/// `function` is a genbound._function.Function.
std::shared_ptr<const TrialFunction> lent_function(nb::handle function, Call& call) {
  auto lent = std::make_shared<TrialFunction>();
  lent->text = from_python(function.attr("text"));
  for (const nb::handle name : function.attr("reads")) lent->reads.insert(from_python(name));
  for (const auto& [key, choices] : nb::cast<nb::dict>(function.attr("keys").attr("choices"))) {
    std::vector<std::string> names;
    for (const nb::handle name : choices) names.push_back(from_python(name));
    lent->choices.push_back({from_python(key), names.at(0), Domain::one_of(names)});
  }
  if (const nb::object rounding = function.attr("rounding"); !rounding.is_none())
    lent->rounding = nb::cast<double>(rounding);
  lent->run = [function, &call](const Parameters& at, std::uint64_t stream, std::size_t trials) {
    std::vector<Returned> all;
    call.in_python([&] {
      for (const nb::handle each : function.attr("run")(setting_of(at), stream, trials)) {
        all.push_back(
            {from_python(each[0]), type_named(from_python(each[1])), doubles_of(each[2])});
      }
    });
    return all;
  };
  lent->price = [function, &call](const Parameters& at) {
    TrialFunction::Price price;
    call.in_python([&] {
      const nb::object pair = function.attr("price")(setting_of(at));
      price = {nb::cast<double>(pair[0]), nb::cast<double>(pair[1])};
    });
    return price;
  };
  lent->warn = call.context().warn;
  lent->ranges = [function, &call](const Parameters& at) {
    std::map<std::string, Interval> ranges;
    call.in_python([&] {
      for (const auto& [name, ends] : nb::cast<nb::dict>(function.attr("ranges")(setting_of(at))))
        ranges[from_python(name)] = {nb::cast<double>(ends[0]), nb::cast<double>(ends[1])};
    });
    return ranges;
  };
  return lent;
}

}  // namespace

void lend(nb::handle lent, Call& call) {
  commands::Lent& to = call.context().lent;
  for (const auto& [name, text] : nb::cast<nb::dict>(lent.attr("texts")))
    to.texts[from_python(name)] = from_python(text);
  for (const auto& [name, columns] : nb::cast<nb::dict>(lent.attr("tables")))
    to.tables[from_python(name)] = lent_table(from_python(name), columns);
  for (const auto& [name, function] : nb::cast<nb::dict>(lent.attr("functions")))
    to.functions[from_python(name)] = lent_function(function, call);
}

}  // namespace genbound::python
