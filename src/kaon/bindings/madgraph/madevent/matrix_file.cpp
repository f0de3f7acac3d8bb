#include "kaon/bindings/madgraph/madevent/matrix_file.hpp"

#include <algorithm>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_text.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

/// The comments have a line "Process:", and under it one "Decay:" for each decay, indented by its depth. A long line
/// goes on in the next.
std::string first_process_in(std::string_view head) {
  struct Part {
    std::size_t depth;
    std::string text;
  };
  std::vector<Part> parts;
  for (const std::string_view line : lines_of(head.substr(std::min(head.find("Process:"), head.size())))) {
    const std::size_t decay = line.find("Decay:");
    const std::string_view rest = trimmed(line.substr(std::min<std::size_t>(1, line.size())));
    if (parts.empty() || decay != std::string_view::npos) {
      parts.push_back({parts.empty() ? 0 : decay, std::string(line.substr(line.find(':') + 1))});
    } else if (rest.empty() || rest.starts_with("Process:") || !line.starts_with('C')) {
      break;
    } else {
      parts.back().text += fmt::format(" {}", rest);
    }
  }
  std::string text;
  std::vector<std::size_t> open_depths;
  for (const auto& [depth, words] : parts) {
    for (; !open_depths.empty() && open_depths.back() >= depth; open_depths.pop_back()) text += ")";
    if (depth > 0) open_depths.push_back(depth);
    text += fmt::format("{}{}", depth > 0 ? ", (" : "", trimmed(std::string_view(words).substr(0, words.find('@'))));
  }
  text += std::string(open_depths.size(), ')');
  // MadGraph prints a list of polarisations with commas, and reads it without.
  for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open + 1)) {
    while (text.find(',', open) < text.find('}', open)) text.erase(text.find(',', open), 1);
  }
  return text;
}

/// The whole number that follows `start` in the first statement that has one there, or zero.
int number_after(const std::vector<std::string>& statements, std::string_view start) {
  for (const std::string& statement : statements) {
    if (!statement.starts_with(start)) continue;
    if (const auto number = parse_integer(trimmed(std::string_view(statement).substr(start.size()), ")")))
      return static_cast<int>(*number);
  }
  return 0;
}

}  // namespace

MatrixFile::MatrixFile(std::string_view text, std::string file_path, std::string file_suffix)
    : path(std::move(file_path)), suffix(std::move(file_suffix)) {
  const auto require = [&](bool is_there, std::string_view what) {
    if (!is_there) fail("{} is not as Kaon knows MadEvent's tree-level matrix elements: it lacks {}", path, what);
  };
  const std::size_t heading = text.find(fmt::format("FUNCTION MATRIX{}(", suffix));
  require(heading != std::string_view::npos && text.find(')', heading) != std::string_view::npos,
          "the function MATRIX" + suffix);
  head = fmt::format("{}\n", text.substr(0, text.find(')', heading) + 1));
  const std::vector<std::string> statements = fortran_statements(head);
  require(!statements.empty(), "statements");
  const std::string_view last = statements.back();
  for (const std::string_view argument : pieces_of(trimmed(last.substr(last.rfind('(') + 1), ")"), ','))
    arguments.emplace_back(argument);

  has_windows = text.find("P1D_", heading) != std::string_view::npos;
  process = first_process_in(head);
  require(!process.empty(), "the comment that names its process");
  FortranData data;
  data.read(statements, {"nhel"}, path);
  flows = std::max(1, number_after(statements, "jamp2(0)="));
  diagrams = number_after(statements, "parameter(ndiags=");
  const int combinations = number_after(statements, "parameter(ncomb=");
  const auto rows =
      std::ranges::count_if(statements, [](const std::string& one) { return one.starts_with("data(nhel("); });
  require(diagrams > 0 && combinations > 0 && rows == combinations, "NDIAGS, NCOMB or NHEL");
  helicities.assign(combinations, std::vector<int>(most_legs));
  for (int number = 0; number < combinations; ++number) {
    for (int leg = 0; leg < most_legs; ++leg) helicities[number][leg] = data("nhel", {leg + 1, number + 1});
  }

  const auto mentions = [&](std::string_view words) {
    return std::ranges::any_of(statements,
                               [&](const std::string& one) { return one.find(words) != std::string::npos; });
  };
  knows_strategies = mentions("if(sde_strat.eq.1)");
  for (const int beam : {0, 1})
    polarises_beam[beam] = mentions("abs(pol(jj))") || mentions(fmt::format("abs(pol({}))", beam + 1));
}

bool MatrixFile::takes(std::string_view argument) const { return std::ranges::count(arguments, argument) > 0; }

}  // namespace kaon::detail::madgraph
