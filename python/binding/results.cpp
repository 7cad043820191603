#include "commands/run.hpp"
#include "io/result_folder.hpp"
#include "python/binding/parts.hpp"
#include "reports/content.hpp"
#include "reports/gnuplot.hpp"

namespace genbound::python {
namespace {

/// Runs `use` on a result, and returns as a command does.
nb::tuple with_result(nb::handle document, nb::handle front,
                      const std::function<commands::Output(const Json&, Call&)>& use) {
  const std::string text = from_python(document);
  Call call(front);
  return call.run([&] { return use(parse_json(text, "the result"), call); });
}

nb::tuple save_result(nb::handle document, nb::handle out, nb::handle front) {
  return with_result(document, front, [folder = from_python(out)](const Json& result, Call& call) {
    return commands::Output{.folder = commands::save(result, folder, call.context())};
  });
}

nb::tuple copy_result(nb::handle from, nb::handle to, nb::handle front) {
  return Call(front).run([source = from_python(from), copy = from_python(to)] {
    copy_result_folder(source, copy);
    return commands::Output{.folder = copy};
  });
}

nb::tuple tables_of_result(nb::handle document, nb::handle front) {
  return with_result(document, front, [](const Json& result, Call& /*call*/) {
    Json tables = Json::object();
    for (const auto& [name, text] : content_of(result, {}).tables) tables[name] = text;
    return commands::Output{{tables}};
  });
}

/// The document has the figure's name, caption and width. The text says why it is missing, if it
/// is.
nb::tuple draw_first_figure(nb::handle document, nb::handle into, nb::handle front) {
  return with_result(document, front, [folder = from_python(into)](const Json& result, Call&) {
    const ReportContent content = content_of(result, {});
    if (content.figures.empty()) return commands::Output{{Json::object()}};
    const Figure& figure = content.figures[0];
    return commands::Output{
        {Json{
             {"name", figure.name}, {"caption", figure.caption}, {"width", sheet_of(figure).width}},
         draw_figures({figure}, folder)}};
  });
}

}  // namespace

void bind_results(nb::module_& module) {
  module.def("save", save_result);
  module.def("copy", copy_result);
  module.def("tables", tables_of_result);
  module.def("draw_first_figure", draw_first_figure);
}

}  // namespace genbound::python
