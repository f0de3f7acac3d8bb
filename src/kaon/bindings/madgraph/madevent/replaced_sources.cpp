#include "kaon/bindings/madgraph/madevent/replaced_sources.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>

#include "kaon/bindings/madgraph/madevent/folders.hpp"
#include "kaon/core/io/input_file.hpp"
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

// In a tar file, each member has a block with its name, its size in octal and its type, and then its bytes in whole
// blocks. A long name is a member of its own, before the one that it names.
SourceChecksums checksums_in_archive(const std::filesystem::path& archive) {
  constexpr std::size_t block = 512, name_length = 100, size_place = 124, type_place = 156;
  const auto up_to_null = [](const std::string& field) { return field.substr(0, field.find('\0')); };
  SourceChecksums checksums;
  InputFile file(archive);
  std::string long_name;
  for (std::string header = file.read(block); header.size() == block; header = file.read(block)) {
    const std::size_t size = std::strtoul(&header[size_place], nullptr, 8);
    const std::string bytes = file.read(size);
    file.read((block - size % block) % block);
    const std::string name = long_name.empty() ? up_to_null(header.substr(0, name_length)) : long_name;
    if (header[type_place] == '0' && is_replaced(name)) checksums[name] = checksum_of_source(name, bytes);
    long_name = header[type_place] == 'L' ? up_to_null(bytes) : "";
  }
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
