// Reads a member in LHAPDF's format lhagrid1. After a header in YAML, each subgrid has a line of knots in x, one of
// knots in Q and one of PDG codes, and then a row of x f for each pair of knots. A line '---' ends the header and each
// subgrid.

#include "kaon/events/pdf/pdf_set.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "kaon/core/comm/from_root.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/pdf/madgraph_sets.hpp"
#include "kaon/events/pdf/pdf_search.hpp"

namespace kaon {

using namespace detail;

namespace {

namespace fs = std::filesystem;

/// Appends power * log(knot) for each knot on the line, and returns how many there were. Some published grids have
/// their first knot in x twice.
int read_knots(Tokenizer& words, std::string_view what, double power, std::vector<double>& knots) {
  int count = 0;
  for (double last = 0; words.has_word(); ++count) {
    const double knot = words.finite_real(what);
    if (knot < last || (knot == last && (count != 1 || power != 1)))
      words.fail("{} is {}, but knots must be positive and rise", what, knot);
    knots.push_back(power * std::log(last = knot));
  }
  if (count < 2) words.fail("a grid needs two knots or more");
  return count;
}

/// The parton of each column; -1 for a particle that Kaon does not use.
std::vector<int> read_columns(Tokenizer& words) {
  std::vector<int> columns;
  while (words.has_word()) {
    const std::int64_t code = words.integer("a parton's code");
    const int parton = parton_of(static_cast<int>(std::clamp<std::int64_t>(code, -100, 100)));
    if (parton >= 0 && std::ranges::count(columns, parton) > 0) words.fail("parton {} has two columns", code);
    columns.push_back(parton);
  }
  return columns;
}

void read_row(Tokenizer& words, const std::vector<int>& columns, std::vector<double>& values) {
  const std::size_t start = values.size();
  values.resize(start + parton_count);
  for (const int parton : columns) {
    const double value = words.finite_real("a parton's density");
    if (parton >= 0) values[start + parton] = value;
  }
  words.expect_end_of_line();
}

void read_subgrid(Tokenizer& words, PdfSet& set) {
  const auto next_line = [&] {
    if (!words.next_line()) words.fail("the file ends within a grid, so it is truncated");
  };
  PdfSubgrid grid{.first_x = static_cast<int>(set.knots.size()), .first_value = static_cast<int>(set.values.size())};
  grid.xs = read_knots(words, "a knot in x", 1, set.knots);
  next_line();
  grid.first_scale = grid.first_x + grid.xs;
  grid.scales = read_knots(words, "a knot in Q", 2, set.knots);
  if (grid.first_x > 0 && std::abs(set.knots[grid.first_scale] - set.knots[grid.first_x - 1]) > 1e-4) {
    words.fail("a subgrid must start at the scale where the last one ends");
  }
  next_line();
  const std::vector<int> columns = read_columns(words);
  for (const int parton : columns) set.partons |= parton >= 0 ? 1U << parton : 0;
  for (std::int64_t row = 0; row < std::int64_t{grid.xs} * grid.scales; ++row) {
    next_line();
    read_row(words, columns, set.values);
  }
  if (!words.next_line()) words.fail("no line '---' ends the grid, so the file is truncated");
  if (words.peek() != "---") words.fail("expected '---' after the grid's last row");
  // A first knot that comes twice is dropped once, with its rows.
  if (set.knots[grid.first_x] == set.knots[grid.first_x + 1]) {
    set.knots.erase(set.knots.begin() + grid.first_x);
    --grid.first_scale;
    grid.first_value += grid.scales * parton_count;
    if (--grid.xs < 2) words.fail("a grid needs two knots or more");
  }
  set.subgrids.push_back(grid);
}

PdfSet::Extrapolator extrapolator_of(const events::PdfInfo& info) {
  const std::string word = info.word("Extrapolator");
  if (word.empty() || word == "continuation") return PdfSet::Extrapolator::continuation;
  if (word != "nearest" && word != "error") info.refuse("Extrapolator", "should be continuation, nearest or error");
  return word == "nearest" ? PdfSet::Extrapolator::nearest : PdfSet::Extrapolator::error;
}

/// A file that is cut between two subgrids is well formed, and only the metadata shows what it lacks.
void require_all_subgrids(const PdfSet& set) {
  const std::optional<double> stated = set.info.number("QMax");
  if (!stated || set.most_scale() > 0.99 * *stated) return;
  set.info.refuse("QMax", fmt::format("is {:g} GeV, but the grid of {} ends at {:g} GeV, so that file is truncated",
                                      *stated, set.path, set.most_scale()));
}

/// "SET" for "folder/SET_0000.dat".
std::string set_name_of(const std::string& file) {
  const std::string name = fs::path(file).filename();
  return name.substr(0, name.rfind('_'));
}

/// The whole set counts as an input, so that no output replaces another of its members.
void note_set_as_read(const std::string& member) {
  const std::string start = set_name_of(member) + '_';
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(member).parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(start) && (name.ends_with(".dat") || name.ends_with(".dat.gz")))
      RunFiles::note_read(entry.path());
  }
}

}  // namespace

PdfSet::PdfSet(std::string_view text, std::string file, events::PdfInfo set_info)
    : path(std::move(file)), name(set_name_of(path)), info(std::move(set_info)) {
  Tokenizer words(text, path, "#");
  while (words.next_line() && words.peek() != "---") continue;
  if (!words.has_word()) fail("{} is no member of an LHAPDF6 set: no line '---' ends its header", path);
  info.add(text.substr(0, words.peek().data() - text.data()), path);
  const auto require = [&](std::string_view key, std::string_view supported) {
    if (info.has(key) && info.word(key) != supported) {
      info.refuse(key, fmt::format("is {}, and only {} is supported", quote(info.word(key)), supported));
    }
  };
  require("Format", "lhagrid1");
  require("Interpolator", "logcubic");
  require("Particle", "2212");
  const double positivity = info.number("ForcePositive").value_or(0);
  if (positivity > 0) least_value = positivity == 1 ? 0 : 1e-10;
  extrapolator = extrapolator_of(info);
  while (words.next_line()) read_subgrid(words, *this);
  if (subgrids.empty()) words.fail("the file has no grid, so it is truncated");
  require_all_subgrids(*this);
}

double PdfSet::least_x() const { return std::exp(knots[0]); }
double PdfSet::least_scale() const { return std::exp(knots[subgrids[0].first_scale] / 2); }
double PdfSet::most_scale() const { return std::exp(knots.back() / 2); }

std::optional<StrongCoupling> PdfSet::coupling() const {
  if (auto own = StrongCoupling::of_set(info)) return own;
  const events::MadGraphSet* known = events::madgraph_set(name);
  return known != nullptr ? std::optional(known->coupling()) : std::nullopt;
}

bool PdfSet::exists(const Communicator& communicator, const std::string& path) {
  return !text_from_root(communicator, [&] { return events::find_member(path); }).empty();
}

PdfSet PdfSet::read(const Communicator& communicator, const std::string& path) {
  const std::string file = text_from_root(communicator, [&] { return events::find_member(path); });
  if (file.empty()) {
    fail(
        "cannot find the PDF {}: it is no .dat file, no folder with that member, and no set in LHAPDF_DATA_PATH or "
        "under LHAPDF's prefix",
        path);
  }
  const std::string info_file = text_from_root(communicator, [&] {
    const fs::path beside = fs::path(file).replace_filename(set_name_of(file) + ".info");
    std::error_code ignored;
    return fs::exists(beside, ignored) ? beside.string() : "";
  });
  events::PdfInfo info;
  if (!info_file.empty()) info.add(SharedInput(communicator, info_file).read_all(), info_file);
  PdfSet set(SharedInput(communicator, file).read_all(), file, std::move(info));
  communicator.agree([&] {
    if (communicator.is_root()) note_set_as_read(file);
  });
  const events::MadGraphSet* known = events::madgraph_set(set.name);
  const double first = set.info.number("SetIndex").value_or(known != nullptr ? known->id : 0);
  const std::string ending = fs::path(file).filename().string().substr(set.name.size());
  if (first > 0 && first < 1e9) {
    set.id = static_cast<int>(first + parse_integer(trimmed(ending.substr(0, 5), "_")).value_or(0));
  }
  return set;
}

}  // namespace kaon
