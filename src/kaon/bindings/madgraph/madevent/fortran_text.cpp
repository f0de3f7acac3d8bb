#include "kaon/bindings/madgraph/madevent/fortran_text.hpp"

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

/// What stands between the first `open` and the next `close`.
std::string_view between(std::string_view text, std::string_view open, char close) {
  const std::size_t first = text.find(open);
  if (first == std::string_view::npos) return {};
  text.remove_prefix(first + open.size());
  return text.substr(0, text.find(close));
}

std::optional<std::int64_t> value_of(std::string_view word) {
  return word == ".true." ? 1 : word == ".false." ? 0 : parse_integer(word);
}

}  // namespace

std::vector<std::string> fortran_statements(std::string_view text) {
  constexpr std::size_t continuation_column = 5;
  std::vector<std::string> statements;
  for (std::string_view line : lines_of(text)) {
    line = line.substr(0, line.find('!'));
    if (trimmed(line).empty() || std::string_view("Cc*#").find(line[0]) != std::string_view::npos) continue;
    const bool continues = line.find_first_not_of(' ') == continuation_column && !statements.empty();
    if (!continues) statements.emplace_back();
    for (const char letter : lower_case(line.substr(continues ? continuation_column + 1 : 0))) {
      if (letter != ' ' && letter != '\t') statements.back() += letter;
    }
  }
  return statements;
}

void FortranData::read(const std::vector<std::string>& statements, const std::vector<std::string>& names,
                       const std::string& file) {
  for (const std::string& statement : statements) {
    if (!statement.starts_with("data")) continue;
    const std::string_view rest = std::string_view(statement).substr(statement.starts_with("data(") ? 5 : 4);
    const std::string name(rest.substr(0, rest.find_first_of("(/")));
    if (std::ranges::count(names, name) > 0 && !read_statement(rest, name))
      fail("{} has the statement {}, which is not as MadGraph writes it", file, quote(statement));
  }
}

bool FortranData::read_statement(std::string_view statement, const std::string& name) {
  constexpr int most_subscript = 100'000'000;
  Subscripts subscripts{};
  int* running = nullptr;
  if (statement.starts_with(name + "(")) {
    const std::vector<std::string_view> words = pieces_of(between(statement, "(", ')'), ',');
    if (words.size() > subscripts.size()) return false;
    for (std::size_t place = 0; place < words.size(); ++place) {
      if (words[place] == "i") running = &subscripts[place];
      const auto number = parse_integer(words[place] == "i" ? between(statement, "i=", ',') : words[place]);
      if (!number || *number < -most_subscript || *number > most_subscript) return false;
      subscripts[place] = static_cast<int>(*number);
    }
  }
  std::map<Subscripts, int>& array = arrays_[name];
  for (const std::string_view word : pieces_of(between(statement, "/", '/'), ',')) {
    const std::optional<std::int64_t> value = value_of(word);
    if (!value) return false;
    if (*value != 0) array[subscripts] = static_cast<int>(*value);
    if (running != nullptr) ++*running;
  }
  return statement.ends_with('/');
}

int FortranData::operator()(const std::string& name, Subscripts subscripts) const {
  const auto array = arrays_.find(name);
  if (array == arrays_.end()) return 0;
  const auto entry = array->second.find(subscripts);
  return entry != array->second.end() ? entry->second : 0;
}

}  // namespace kaon::detail::madgraph
