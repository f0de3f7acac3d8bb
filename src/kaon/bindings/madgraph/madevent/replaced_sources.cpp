#include "kaon/bindings/madgraph/madevent/replaced_sources.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>

#include "kaon/bindings/madgraph/madevent/folders.hpp"
#include "kaon/core/io/archive_file.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

/// MadEvent's helicity recycling makes matrixN_optim.f anew for each run, from matrixN_orig.f and the template.
constexpr const char* replaced_sources[] = {"Source/DHELAS/*.f",
                                            "Source/MODEL/couplings*.f",
                                            "Source/MODEL/intparam_definition.inc",
                                            "Source/MODEL/model_functions.f",
                                            "SubProcesses/P*/matrix.f",
                                            "SubProcesses/P*/matrix*[0-9].f",
                                            "SubProcesses/P*/matrix*_orig.f",
                                            "SubProcesses/P*/template_matrix*.f",
                                            "SubProcesses/P*/CPPProcess.cc",
                                            "SubProcesses/P*/color_sum.cc",
                                            "src/HelAmps_*.h",
                                            "src/Parameters_*.h",
                                            "src/Parameters_*.cc"};

bool is_replaced(const std::string& name) {
  return std::ranges::any_of(replaced_sources,
                             [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_PATHNAME) == 0; });
}

unsigned long checksum_of_source(const std::filesystem::path& name, std::string_view text) {
  // SMATRIXn comes before this, and stays in use.
  if (name.filename().string().starts_with("matrix"))
    text.remove_prefix(std::min(text.find("FUNCTION MATRIX"), text.size()));
  const bool is_fortran = name.extension() == ".f" || name.extension() == ".inc";
  std::string code = is_fortran ? fmt::format("{}", fmt::join(fortran_statements(text), ";")) : std::string(text);
  std::erase_if(code, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return crc32_z(0, reinterpret_cast<const Bytef*>(code.data()), code.size());
}

}  // namespace

SourceChecksums checksums_in_archive(const std::filesystem::path& archive) {
  constexpr std::size_t most_bytes = std::size_t{16} << 30;
  SourceChecksums checksums;
  visit_archive(archive, {"damaged; mend or remove it", most_bytes, is_replaced,
                          [&](const std::filesystem::path& name, const std::string& text) {
                            checksums[name] = checksum_of_source(name, text);
                          }});
  return checksums;
}

SourceChecksums checksums_in_subprocess(const std::filesystem::path& subprocess) {
  using std::filesystem::path;
  SourceChecksums checksums;
  for (const path& folder :
       {path("Source/DHELAS"), path("Source/MODEL"), path("src"), "SubProcesses" / subprocess.filename()}) {
    std::error_code is_missing;
    for (const auto& entry :
         std::filesystem::directory_iterator(subprocess.parent_path().parent_path() / folder, is_missing)) {
      const path name = folder / entry.path().filename();
      if (is_replaced(name)) checksums[name] = checksum_of_source(name, text_of_file(entry.path()));
    }
  }
  return checksums;
}

std::string text_of(const SourceChecksums& checksums) {
  std::string text;
  for (const auto& [name, checksum] : checksums) text += fmt::format("{} {}\n", checksum, name);
  return text;
}

SourceChecksums checksums_in_text(const std::string& text) {
  SourceChecksums checksums;
  for (const std::string_view line : lines_of(text)) {
    const std::size_t blank = line.find(' ');
    if (const std::optional<std::int64_t> checksum = parse_integer(line.substr(0, blank)))
      checksums.emplace(trimmed(line.substr(blank + 1)), *checksum);
  }
  return checksums;
}

void require_unedited(const SourceChecksums& earlier, const SourceChecksums& present) {
  for (const auto& [name, checksum] : present) {
    if (!earlier.contains(name) || earlier.at(name) == checksum) continue;
    fail(
        "{} has been edited, and Kaon would compute the process as MadGraph generated it; take the edit back, or keep "
        "the folder on its own code with 'kaon library --madevent FOLDER --undo'",
        name);
  }
}

}  // namespace kaon::detail::madgraph
