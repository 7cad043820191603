#include "reports/gnuplot.hpp"

#include <gnuplot-iostream.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "io/files.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

/// Drawing is mostly the PDF terminal's work, which one process does on one core.
constexpr std::size_t processes = 2;

/// While it lives, this thread's write to a closed pipe fails, and raises no signal.
class PipeSignalBlocked {
 public:
  PipeSignalBlocked() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  PipeSignalBlocked(const PipeSignalBlocked&) = delete;
  PipeSignalBlocked& operator=(const PipeSignalBlocked&) = delete;
  ~PipeSignalBlocked() {
    const timespec at_once{};
    sigtimedwait(&pipe_, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t before_{};
};

/// Returns what gnuplot said.
std::string run_gnuplot(const fs::path& program, const std::vector<Figure>& figures,
                        const fs::path& folder) {
  {
    const PipeSignalBlocked blocked;  // gnuplot may quit early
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
  std::ostringstream messages;
  messages << std::ifstream(folder / "messages").rdbuf();
  return messages.str();
}

/// Empty unless gnuplot finished it.
std::string whole_drawing(const fs::path& file) {
  std::string content = present(file) ? read_bytes(file) : "";
  return trim(content).ends_with(file.extension() == ".svg" ? "</svg>" : "%%EOF") ? content : "";
}

/// gnuplot writes in place, so it works in a folder apart, from which whole files are taken.
class Workshop {
 public:
  explicit Workshop(const fs::path& fallback) {
    std::error_code none;
    for (const fs::path& parent : {fs::temp_directory_path(none), fallback}) {
      std::string name = (parent / "genbound-figures-XXXXXX").string();
      if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
      path_ = name;
      return;
    }
    throw WriteError(fmt::format("cannot write {}: {}", fallback.string(), std::strerror(errno)),
                     errno == ENOSPC);
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code gone;
    fs::remove_all(path_, gone);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace

std::string draw_figures(const std::vector<Figure>& figures, const fs::path& folder) {
  if (figures.empty()) return "";
  make_folder(folder);
  const Workshop workshop(folder);
  for (const Figure& figure : figures) {
    for (const auto& [name, text] : {std::pair{figure.name + ".dat", figure_data(figure)},
                                     {figure.name + ".gp", figure_script(figure)}}) {
      write_atomically(folder / name, text);
      std::ofstream(workshop.path() / name) << text;  // if this fails, gnuplot does
    }
  }
  const auto program = find_program("gnuplot");
  if (!program)
    return fmt::format("gnuplot is missing, so no figure was drawn; {}", gnuplot_advice);
  const std::string messages = run_gnuplot(*program, figures, workshop.path());
  std::size_t missing = 0;
  for (const Figure& figure : figures) {
    for (const std::string& name : {figure.name + ".svg", figure.name + ".pdf"}) {
      const std::string drawing = whole_drawing(workshop.path() / name);
      if (!drawing.empty()) write_atomically(folder / name, drawing);
      missing += drawing.empty() && name.ends_with(".svg") ? 1 : 0;
    }
  }
  return missing == 0 ? ""
                      : fmt::format("gnuplot failed on {}: {}", counted(missing, "figure"),
                                    shorten(trim(messages), 400));
}

}  // namespace genbound
