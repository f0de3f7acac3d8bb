#include "kaon/events/pdf/pdf_set.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "kaon/core/input_file.hpp"
#include "kaon/core/text.hpp"

namespace kaon {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

std::vector<fs::path> search_folders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"LHAPDF_DATA_PATH", "LHAPATH"}) {
    const char* setting = std::getenv(variable);
    for (std::string_view rest = setting != nullptr ? setting : ""; !rest.empty();) {
      const std::string_view folder = rest.substr(0, rest.find(':'));
      if (!folder.empty()) folders.emplace_back(folder);
      rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    }
  }
  return folders;
}

/// The files in `folder` whose names end in `ending`, with or without .gz.
std::vector<fs::path> files_ending_in(const fs::path& folder, const std::string& ending) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && (name.ends_with(ending) || name.ends_with(ending + ".gz"))) files.push_back(entry);
  }
  return files;
}

std::string member_in(const fs::path& folder, std::int64_t member) {
  const auto files = files_ending_in(folder, fmt::format("_{:04}.dat", member));
  if (files.size() > 1) fail("{} holds several PDF sets; name one member's .dat file", folder.string());
  return files.empty() ? "" : files[0].string();
}

/// "NAME/MEMBER" for an LHAPDF number, from the index that an installation has.
std::string name_of_number(std::int64_t number) {
  std::string name;
  std::int64_t nearest = -1;
  for (const fs::path& folder : search_folders()) {
    const std::string index = folder / "pdfsets.index";
    if (!is_file(index)) continue;
    const std::string text = InputFile(index).read(1 << 22);
    for (Tokenizer words(text, index, "#"); words.next_line();) {
      const std::int64_t first = words.integer("a set's number");
      if (first > number || first <= nearest) continue;
      nearest = first;
      name = fmt::format("{}/{}", words.word("a set's name"), number - first);
    }
  }
  return name;
}

std::string find_member(const std::string& path) {
  if (is_file(path)) return path.ends_with(".info") ? member_in(fs::absolute(path).parent_path(), 0) : path;
  const auto number = parse_integer(path);
  const fs::path name = number ? name_of_number(*number) : path;
  const auto member = parse_integer(name.filename().string());
  std::vector<fs::path> folders = search_folders();
  folders.insert(folders.begin(), "");
  for (const fs::path& folder : folders) {
    std::string found = member_in(folder / name, 0);
    if (found.empty() && member) found = member_in(folder / name.parent_path(), *member);
    if (!found.empty()) return found;
  }
  return "";
}

template <class Find>
std::string found_by_root(const Communicator& communicator, const Find& find) {
  std::string found;
  communicator.agree([&] {
    if (communicator.is_root()) found = find();
  });
  communicator.broadcast(found);
  return found;
}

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

void read_subgrid(Tokenizer& words, PdfSet& set) {
  const auto next_line = [&] {
    if (!words.next_line()) words.fail("the file ends within a grid");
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
  std::vector<int> columns;
  while (words.has_word()) {
    const std::int64_t code = words.integer("a parton's code");
    const int parton = parton_of(static_cast<int>(std::clamp<std::int64_t>(code, -100, 100)));
    if (parton >= 0 && std::ranges::count(columns, parton) > 0) words.fail("parton {} has two columns", code);
    columns.push_back(parton);
    if (parton >= 0) set.partons |= 1U << parton;
  }
  for (std::int64_t row = 0; row < std::int64_t{grid.xs} * grid.scales; ++row) {
    next_line();
    set.values.resize(set.values.size() + parton_count);
    for (const int parton : columns) {
      const double value = words.finite_real("a parton's density");
      if (parton >= 0) set.values[set.values.size() - parton_count + parton] = value;
    }
    words.expect_end_of_line();
  }
  if (words.next_line() && words.peek() != "---") words.fail("expected '---' after the grid's last row");
  if (set.knots[grid.first_x] == set.knots[grid.first_x + 1]) {
    set.knots.erase(set.knots.begin() + grid.first_x);
    --grid.first_scale;
    grid.first_value += grid.scales * parton_count;
    if (--grid.xs < 2) words.fail("a grid needs two knots or more");
  }
  set.subgrids.push_back(grid);
}

}  // namespace

PdfSet::PdfSet(std::string_view text, std::string file, events::PdfInfo set_info)
    : path(std::move(file)), info(std::move(set_info)) {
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
  while (words.next_line()) read_subgrid(words, *this);
  if (subgrids.empty()) words.fail("the file has no grid");
}

bool PdfSet::exists(const Communicator& communicator, const std::string& path) {
  return !found_by_root(communicator, [&] { return find_member(path); }).empty();
}

PdfSet PdfSet::read(const Communicator& communicator, const std::string& path) {
  const std::string file = found_by_root(communicator, [&] { return find_member(path); });
  if (file.empty()) {
    fail("cannot find the PDF {}: it is no .dat file, no folder with that member, and no set in LHAPDF_DATA_PATH",
         path);
  }
  const std::string name = fs::path(file).filename();
  const std::string stem = name.substr(0, name.rfind('_'));
  const std::string info_file = found_by_root(communicator, [&] {
    const fs::path beside = fs::path(file).replace_filename(stem + ".info");
    return is_file(beside) ? beside.string() : "";
  });
  events::PdfInfo info;
  if (!info_file.empty()) info.add(SharedInput(communicator, info_file).read_all(), info_file);
  PdfSet set(SharedInput(communicator, file).read_all(), file, std::move(info));
  if (const auto first = set.info.number("SetIndex"); first && *first > 0 && *first < 1e9) {
    set.id =
        static_cast<int>(*first + parse_integer(name.substr(std::min(stem.size() + 1, name.size()), 4)).value_or(0));
  }
  return set;
}

}  // namespace kaon
