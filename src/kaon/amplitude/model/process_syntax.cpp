//   chain    = process { "," ( process | "(" chain ")" ) } [ "@" number ]
//   process  = particles ">" [ channels ">" ] particles { "/" words | "$" words | "$$" words | order }
//   channels = words { "|" words }
//   order    = name [ "^2" ] ( "=" | "<=" | "==" | ">" ) number

#include "kaon/amplitude/model/process_syntax.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::amplitude {
namespace {

constexpr std::size_t most_characters = 10'000;
constexpr std::size_t most_names_in_message = 100;
constexpr std::string_view blanks = " \t\n\v\f\r";
constexpr std::string_view marks = ",()>/$|{}[]@<=^!";

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

/// Words, and marks such as ">" or "<=". The views point into the text, and the last is empty.
std::vector<std::string_view> tokens_of(std::string_view text) {
  const std::string ends = std::string(blanks) + std::string(marks);
  std::vector<std::string_view> tokens;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(blanks, begin)) != std::string_view::npos;) {
    const bool is_pair = std::ranges::count(std::array{"$$", "<=", "==", ">=", "!=", "^2"}, text.substr(begin, 2)) > 0;
    const std::size_t length = is_pair ? 2 : std::max<std::size_t>(text.find_first_of(ends, begin) - begin, 1);
    begin += tokens.emplace_back(text.substr(begin, length)).size();
  }
  tokens.push_back(text.substr(text.size()));
  return tokens;
}

class ProcessParser {
 public:
  ProcessParser(const Model& model, std::string_view text, std::string_view what)
      : model_(model), text_(text), what_(what) {
    if (text.size() > most_characters) fail("a {} may have {} characters", what, most_characters);
    tokens_ = tokens_of(text);
  }

  ProcessSyntax whole_process() {
    ProcessSyntax syntax = chain(0);
    if (take("@")) {
      const std::int64_t number = parse_integer(take()).value_or(-1);
      if (number < 0 || number > INT32_MAX) refuse("a process's number should follow '@'");
      syntax.number = static_cast<int>(number);
    }
    expect_end();
    return syntax;
  }

  std::pair<std::string, ParticleWords> definition() {
    const std::string name = lower_case(peek());
    if (!is_word() || peek(1) != "=") refuse("it should be written like 'l = e- mu-'");
    if (find_particle(name) >= 0) refuse(fmt::format("{} is a particle", quote(name)));
    place_ += 2;
    ParticleWords members = words();
    for (const ParticleWord& excluded : take("/") ? words() : ParticleWords()) {
      for (ParticleWord& member : members)
        std::erase_if(member.particles,
                      [&](int particle) { return std::ranges::count(excluded.particles, particle) > 0; });
    }
    expect_end();
    return {name, members};
  }

 private:
  std::string_view peek(std::size_t ahead = 0) const { return tokens_[std::min(place_ + ahead, tokens_.size() - 1)]; }
  std::string_view take() { return tokens_[std::min(place_++, tokens_.size() - 1)]; }
  bool take(std::string_view mark) { return peek() == mark && ++place_ > 0; }
  bool is_word() const { return !peek().empty() && marks.find(peek()[0]) == std::string_view::npos; }

  [[noreturn]] void refuse(const std::string& reason) const {
    const std::string place =
        peek().empty() ? "its end" : fmt::format("character {}", peek().data() - text_.data() + 1);
    fail("the {} {}, at {}: {}", what_, quote(text_), place, reason);
  }

  void expect_end() const {
    if (peek() == "[") refuse("loop corrections ('[...]') are not supported");
    if (!peek().empty()) refuse(fmt::format("{} cannot stand here", quote(peek())));
  }

  ProcessSyntax chain(int depth) {
    if (depth > most_legs) refuse("its decays are nested too deeply");
    ProcessSyntax syntax = process(depth > 0);
    while (take(",")) {
      const bool is_nested = take("(");
      syntax.decays.push_back(is_nested ? chain(depth + 1) : process(true));
      if (is_nested && !take(")")) refuse("a ')' is missing");
      // MadGraph drops the brackets around a lone decay, so conditions may follow them.
      while (is_nested && syntax.decays.back().decays.empty() && read_condition(syntax.decays.back())) {
      }
    }
    return syntax;
  }

  ProcessSyntax process(bool is_decay) {
    ProcessSyntax syntax{.incoming = words(true)};
    const auto require_shape = [&](bool holds) {
      if (holds) return;
      refuse(is_decay ? "a decay should have one particle, then '>', and two or more, as in 't > b w+'"
                      : "it should have one or two particles, then '>', and three or more in all, as in 'g g > t t~'");
    };
    require_shape(!syntax.incoming.empty() && syntax.incoming.size() <= (is_decay ? 1 : 2) && take(">"));
    syntax.outgoing = words(true);
    if (peek() == ">" || peek() == "|") read_required_channels(syntax);
    require_shape(!syntax.outgoing.empty() && syntax.incoming.size() + syntax.outgoing.size() >= 3);
    if (std::ssize(syntax.incoming) + std::ssize(syntax.outgoing) > most_legs_in_part) refuse_too_many_particles();
    while (read_condition(syntax)) {
    }
    if (is_word()) refuse("coupling orders must follow the particles");
    return syntax;
  }

  void read_required_channels(ProcessSyntax& syntax) {
    syntax.required.push_back(std::move(syntax.outgoing));
    while (take("|")) syntax.required.push_back(words());
    const auto is_polarised = [](const ParticleWord& word) { return !word.polarisation.empty(); };
    if (std::ranges::any_of(syntax.required, &ParticleWords::empty) ||
        std::ranges::any_of(syntax.required[0], is_polarised) || !take(">")) {
      refuse("required s-channels should be written like '> z >' or '> z | a >'");
    }
    syntax.outgoing = words(true);
  }

  bool read_condition(ProcessSyntax& syntax) {
    if (is_at_order()) {
      syntax.limits.push_back(order_limit());
      return true;
    }
    ParticleWords* list = take("/")    ? &syntax.excluded
                          : take("$$") ? &syntax.forbidden
                          : take("$")  ? &syntax.off_shell
                                       : nullptr;
    if (list == nullptr) return false;
    const ParticleWords added = words();
    if (added.empty()) refuse("a particle is missing");
    list->insert(list->end(), added.begin(), added.end());
    return true;
  }

  /// The index of the order with this name in any case, or OrderLimit::weighted.
  std::optional<int> find_order(std::string_view name) const {
    if (upper_case(name) == "WEIGHTED") return OrderLimit::weighted;
    auto found = std::ranges::find(model_.orders, name, &CouplingOrder::name);
    if (found == model_.orders.end())
      found = std::ranges::find(model_.orders, upper_case(name),
                                [](const CouplingOrder& order) { return upper_case(order.name); });
    return found == model_.orders.end() ? std::nullopt : std::optional(static_cast<int>(found - model_.orders.begin()));
  }

  bool is_at_order() const {
    if (!is_word() || peek(1).empty()) return false;
    if (peek(1) == ">") return find_particle(peek()) < 0 && find_order(peek());
    return peek(1).find_first_of("<=^!") != std::string_view::npos;
  }

  OrderLimit order_limit() {
    using Relation = OrderLimit::Relation;
    const std::optional<int> order = find_order(peek());
    if (!order) {
      std::vector<std::string_view> names{"WEIGHTED"};
      for (const CouplingOrder& known : model_.orders) names.push_back(known.name);
      refuse(fmt::format("unknown coupling {}; the model has {}", quote(lower_case(peek())), listed(names)));
    }
    take();
    const bool is_squared = take("^2");
    const std::string_view relation = peek();
    const std::optional<std::int64_t> power = parse_integer(peek(1));
    if ((relation != "=" && relation != "<=" && relation != "==" && relation != ">") || !power || *power < 0)
      refuse("a coupling order should be written like QED=2, QED<=2, QED==2, QED>2 or QED^2==2");
    place_ += 2;
    return {*order,
            relation == "=="  ? Relation::exactly
            : relation == ">" ? Relation::above
                              : Relation::at_most,
            static_cast<int>(std::min<std::int64_t>(*power, 1000)), is_squared};
  }

  static std::string listed(const std::vector<std::string_view>& names) {
    const std::size_t shown = std::min(names.size(), most_names_in_message);
    return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(shown), " "),
                       shown < names.size() ? " and more" : "");
  }

  /// As it is written, in lower case, or by its PDG code; -1 if there is none.
  int find_particle(std::string_view word) const {
    for (const std::string& name : {std::string(word), lower_case(word)}) {
      const auto found = std::ranges::find_if(model_.particles, [&](const Particle& particle) {
        return particle.name == name || parse_integer(name) == particle.pdg;
      });
      if (found != model_.particles.end()) return static_cast<int>(found - model_.particles.begin());
    }
    return -1;
  }

  ParticleWords words(bool may_be_polarised = false) {
    ParticleWords list;
    while (is_word() && !is_at_order()) {
      list.push_back(particle_word());
      if (!may_be_polarised || !take("{")) continue;
      while (is_word() || take(",")) list.back().polarisation += is_word() ? upper_case(take()) : "";
      if (list.back().polarisation.empty() || !take("}")) refuse("a polarisation should be written like z{0} or t{L}");
    }
    return list;
  }

  ParticleWord all_particles() const {
    ParticleWord word{.name = "all", .is_multiple = true};
    for (int index = 0; index < std::ssize(model_.particles); ++index) {
      if (!model_.particles[index].is_colour_trace) word.particles.push_back(index);
    }
    return word;
  }

  ParticleWord particle_word() {
    if (find_particle(peek()) >= 0) return word_for(model_, find_particle(take()));
    const auto found = model_.multiparticles.find(lower_case(peek()));
    if (found == model_.multiparticles.end() && lower_case(peek()) == "all") return take(), all_particles();
    if (found == model_.multiparticles.end()) {
      std::vector<std::string_view> names;
      for (const Particle& particle : model_.particles) {
        if (!particle.is_colour_trace) names.push_back(particle.name);
      }
      refuse(fmt::format("unknown particle {}; the particles are {}", quote(lower_case(peek())), listed(names)));
    }
    take();
    return {found->first, found->second, true};
  }

  const Model& model_;
  std::string_view text_;
  std::string_view what_;
  std::vector<std::string_view> tokens_;
  std::size_t place_ = 0;
};

std::string text_of(std::string_view mark, const ParticleWords& words) {
  std::string text(words.empty() ? "" : mark);
  for (const ParticleWord& word : words)
    text += " " + word.name + (word.polarisation.empty() ? "" : "{" + word.polarisation + "}");
  return text;
}

}  // namespace

std::string ProcessSyntax::text(const Model& model) const {
  std::string text = text_of("", incoming).substr(1);
  for (const ParticleWords& channels : required) text += text_of(&channels == required.data() ? " >" : " |", channels);
  text += text_of(" >", outgoing) + text_of(" /", excluded) + text_of(" $$", forbidden) + text_of(" $", off_shell);
  for (const OrderLimit& limit : limits) {
    text += fmt::format(" {}{}{}{}", limit.order == OrderLimit::weighted ? "WEIGHTED" : model.orders[limit.order].name,
                        limit.is_squared ? "^2" : "", std::array{"<=", "==", ">"}[static_cast<int>(limit.relation)],
                        limit.power);
  }
  for (const ProcessSyntax& decay : decays)
    text += decay.decays.empty() ? ", " + decay.text(model) : ", (" + decay.text(model) + ")";
  return text;
}

ProcessSyntax parse_process(const Model& model, std::string_view text) {
  return ProcessParser(model, text, "process").whole_process();
}

void require_plain_name(std::string_view name) {
  constexpr std::string_view signs = "+-~_'*.";
  const auto is_plain = [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || signs.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    fail("the name {} should have only letters, digits and {}", quote(name), signs);
}

void refuse_too_many_particles() {
  fail("the process has too many particles: the limit is {0}, or {0} outgoing ones after decays", most_legs_in_part);
}

void refuse_missing_parent(const ParticleWord& parent) {
  fail(
      "no {} is there to decay; if it comes from another decay, put the two in brackets, as in "
      "'g g > t t~, (t > b w+, w+ > e+ ve)'",
      parent.name);
}

ParticleWord word_for(const Model& model, int particle, const std::string& polarisation) {
  return {model.particles[particle].name, {particle}, false, polarisation};
}

void define_multiparticle(Model& model, std::string_view definition) {
  const auto [name, words] = ProcessParser(model, definition, "definition").definition();
  require_plain_name(name);
  std::vector<int> members;
  for (const ParticleWord& word : words) {
    for (const int particle : word.particles) {
      if (std::ranges::count(members, particle) == 0) members.push_back(particle);
    }
  }
  if (members.empty()) fail("the definition {} has no particles", quote(definition));
  model.multiparticles[name] = members;
}

}  // namespace kaon::detail::amplitude
