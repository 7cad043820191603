#include "reports/gnuplot.hpp"

#include <gnuplot-iostream.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "io/error.hpp"
#include "io/files.hpp"
#include "io/machine.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

/// Drawing is mostly the PDF terminal's work, which one process does on one core.
constexpr std::size_t processes = 2;

/// Returns what gnuplot said.
std::string run_gnuplot(const fs::path& program, const std::vector<Figure>& figures,
                        const fs::path& folder) {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);  // gnuplot may quit early
  {
    // It changes folder through the shell, whose quoting is complete, unlike its own.
    const std::string command = fmt::format("{} && {} >>messages 2>&1 || true",
                                            shell_command({"cd", fs::absolute(folder).string()}),
                                            shell_command({program.string()}));
    std::vector<std::unique_ptr<Gnuplot>> pipes;
    for (std::size_t f = 0; f < figures.size(); ++f) {
      if (f < processes) pipes.push_back(std::make_unique<Gnuplot>(command));
      *pipes[f % processes] << "load '" << figures[f].name << ".gp'" << std::endl;
    }
  }
  std::signal(SIGPIPE, previous);
  std::ostringstream messages;
  messages << std::ifstream(folder / "messages").rdbuf();
  return messages.str();
}

bool is_whole(const fs::path& drawing) {
  std::ostringstream content;
  content << std::ifstream(drawing, std::ios::binary).rdbuf();
  return trim(content.view()).ends_with(drawing.extension() == ".svg" ? "</svg>" : "%%EOF");
}

}  // namespace

std::string draw_figures(const std::vector<Figure>& figures, const fs::path& folder) {
  if (figures.empty()) return "";
  // gnuplot writes in place, so it works in a folder apart and whole files are moved out.
  const fs::path staging = folder / fmt::format("{}.partial", getpid());
  for (const Figure& figure : figures) {
    write_atomically(staging / (figure.name + ".dat"), figure_data(figure));
    write_atomically(staging / (figure.name + ".gp"), figure_script(figure));
  }
  const auto program = find_program("gnuplot");
  const std::string messages = program ? run_gnuplot(*program, figures, staging) : "";
  std::size_t missing = 0;
  for (const Figure& figure : figures) {
    for (const std::string extension : {".dat", ".gp", ".svg", ".pdf"}) {
      const fs::path file = staging / (figure.name + extension);
      if (extension == ".dat" || extension == ".gp" || is_whole(file)) {
        fs::rename(file, folder / file.filename());
      } else if (extension == ".svg") {
        ++missing;
      }
    }
  }
  fs::remove_all(staging);
  if (!program)
    return fmt::format("gnuplot is missing, so no figure was drawn; {}", gnuplot_advice);
  return missing == 0 ? ""
                      : fmt::format("gnuplot failed on {}: {}", counted(missing, "figure"),
                                    shorten(trim(messages), 400));
}

}  // namespace genbound
