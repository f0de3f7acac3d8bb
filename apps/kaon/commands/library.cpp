#include <filesystem>
#include <optional>

#include "command.hpp"
#include "kaon/bindings/madgraph/embedded_process.hpp"
#include "kaon/bindings/madgraph/madevent/conversion.hpp"
#include "kaon/core/context.hpp"
#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/io/output_file.hpp"
#include "kaon/core/run_files.hpp"
#include "model_flags.hpp"

namespace kaon::detail::cli {
namespace {

/// Beside the program in a build folder, and among the libraries in an installation.
std::string blank_library() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* place : {".", KAON_INSTALLED_MODULES}) {
    const std::filesystem::path path = folder / place / "libkaon_madgraph.so";
    if (std::filesystem::exists(path)) return path;
  }
  fail(
      "libkaon_madgraph.so is neither in {} nor in {} from there; it is built only with a Kokkos that has "
      "CMAKE_POSITION_INDEPENDENT_CODE",
      folder.string(), KAON_INSTALLED_MODULES);
}

/// Collective. `fill` makes the library's bytes from the path of the blank one.
template <class Fill>
void write_library(const Communicator& ranks, const std::string& path, const Fill& fill) {
  std::string library;
  ranks.agree([&] {
    if (!ranks.is_root()) return;
    const std::string blank = blank_library();
    RunFiles::note_read(blank);
    library = fill(blank);
  });
  OutputFile file(ranks, path);
  file.write(library);
  file.commit();
}

class LibraryCommand final : public Command {
 public:
  std::string name() const override { return "library"; }
  std::string description() const override {
    return "Make a shared library with MadGraph's interfaces, or make a MadEvent folder use Kaon";
  }

  void declare(Arguments& arguments) override {
    arguments.repeated("PROCESS", "", processes_,
                       "In MadGraph's syntax and in quotes, such as \"g g > t t~ g\"; one for each flavour index");
    model_.declare(arguments, "An SLHA parameter card, for callers that bring none");
    arguments.flag("--zero-t-channel-widths", zeroes_widths_, "As MadEvent does, unlike kaon me");
    arguments.flag("--no-igraph", lacks_igraph_,
                   "For callers of CUDACPP up to 1.01.01, whose calls lack this argument");
    arguments.option("-o,--output", "FILE", output_, "The library, such as libgg_ttg.so");
    arguments.option("--madevent", "FOLDER", folder_, "In place of all that: make this process folder use Kaon");
    arguments.flag("--undo", undoes_, "Make that folder use its own matrix elements again");
    arguments.excludes("--madevent", {"PROCESS", "--model", "--models", "--card", "--complex-mass", "--define",
                                      "--zero-t-channel-widths", "--no-igraph", "--output"});
    arguments.needs("--undo", "--madevent");
  }

  void plan(RunFiles& files) override {
    if (!folder_.empty()) return;
    if (processes_.empty()) fail("PROCESS is required, or else --madevent");
    if (output_.empty()) fail("--output is required");
    const std::string ending = format_ending(output_);
    files.will_read({model_.card_path, "/proc/self/exe"});
    files.will_write(output_);
    if (!ending.empty() && ending != ".so") fail("a shared library's name must end in .so, unlike {}", output_);
  }

  ExitStatus run(Context& context, Report& report) override {
    if (folder_.empty()) {
      make_library(context, report);
    } else if (undoes_) {
      restore_folder(context.communicator(), report);
    } else {
      convert_folder(context.communicator(), report);
    }
    return done;
  }

 private:
  void make_library(Context& context, Report& report) const {
    const ModelSource source = model_.source(context.communicator());
    const ParamCard card = model_.card(context, source);
    const auto model = std::make_shared<const Model>(source.model(card));
    std::vector<Process> flavours;
    flavours.reserve(processes_.size());
    for (const std::string& text : processes_) flavours.emplace_back(model, text);
    for (const std::string& warning : model->warnings) report.warn(warning);
    const madgraph::LibraryOptions options{zeroes_widths_ ? TChannelWidths::zero : TChannelWidths::kept,
                                           !lacks_igraph_};
    write_library(context.communicator(), output_, [&](const std::string& blank) {
      return madgraph::library_for_process(blank, flavours, source, card, options);
    });
    report.set("process", flavours[0].name());
    report.set("library", output_);
    report.line("Wrote {}, with UMAMI and the fbridge calls for {}", output_, flavours[0].name());
    for (std::size_t index = 0; index < flavours.size(); ++index) {
      report.set(fmt::format("processes/{}", index), flavours[index].name());
      if (flavours.size() > 1) report.line("Flavour index {}: {}", index, flavours[index].name());
    }
  }

  void convert_folder(const Communicator& ranks, Report& report) const {
    std::optional<madgraph::Conversion> found;
    ranks.agree([&] { found.emplace(folder_); });
    const madgraph::Conversion& conversion = found.value();
    for (const auto& added : conversion.files) {
      if (added.keep_as.empty()) OutputFile::check(ranks, added.path);
    }
    write_library(ranks, conversion.library, [&](const std::string& blank) {
      return madgraph::library_for_folder(blank, conversion.passes_igraph);
    });
    for (const auto& added : conversion.files) {
      ranks.agree([&] {
        if (ranks.is_root() && !added.keep_as.empty()) std::filesystem::rename(added.path, added.keep_as);
      });
      OutputFile file(ranks, added.path);
      file.write(added.text);
      file.commit();
    }
    if (!conversion.has_archive) {
      report.warn(fmt::format(
          "{} lacks madevent.tar.gz, so only the jobs' comparisons with the Fortran can show an earlier edit of MATRIX",
          folder_));
    }
    report.set("folder", folder_);
    report.set("library", conversion.library.string());
    report.set("interface", conversion.has_fbridge ? "fbridge" : "smatrix");
    for (std::size_t index = 0; index < conversion.processes.size(); ++index)
      report.set(fmt::format("processes/{}", index), conversion.processes[index]);
    report.line("{} now uses Kaon for {} matrix element{}, {}", folder_, conversion.processes.size(),
                conversion.processes.size() == 1 ? "" : "s",
                conversion.has_fbridge ? "in place of CUDACPP" : "in place of their Fortran");
    report.line("Run MadEvent as before. With --undo, this command puts the folder back as it was.");
  }

  void restore_folder(const Communicator& ranks, Report& report) const {
    int removed = 0;
    ranks.agree([&] { removed = ranks.is_root() ? madgraph::undo_conversion(folder_) : 0; });
    report.set("folder", folder_);
    report.set("removed_files", removed);
    report.line("Removed {} files of Kaon's; {} uses its own matrix elements", removed, folder_);
  }

  std::vector<std::string> processes_;
  ModelFlags model_;
  std::string output_;
  std::string folder_;
  bool zeroes_widths_ = false;
  bool lacks_igraph_ = false;
  bool undoes_ = false;
};

}  // namespace

std::unique_ptr<Command> make_library_command() { return std::make_unique<LibraryCommand>(); }

}  // namespace kaon::detail::cli
