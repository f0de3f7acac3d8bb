#include "kaon/events/weights/variations.hpp"

#include <algorithm>
#include <map>

#include "kaon/core/text/text.hpp"
#include "kaon/events/weights/systematics_options.hpp"

namespace kaon::detail::events {
namespace {

constexpr std::size_t most_variations = 10'000;

/// Reads the members that --pdf names, and returns their places in `members`.
class MemberReader {
 public:
  MemberReader(const Communicator& ranks, RunSetup& setup, std::vector<PdfSet>& members)
      : ranks_(ranks), setup_(setup), members_(members) {}

  std::vector<double> read(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (members_.empty() || name == "central") {
        places_.push_back(0);
      } else if (name == "errorset") {
        add_set(0);
      } else {
        add_named(name);
      }
    }
    return places_;
  }

 private:
  /// NAME@MEMBER is one member, and NAME all of them.
  void add_named(std::string name) {
    const std::size_t at = name.find('@');
    if (at != std::string::npos) {
      const auto first = parse_integer(name.substr(0, at)), member = parse_integer(name.substr(at + 1));
      name = first && member ? std::to_string(*first + *member) : name.replace(at, 1, "/");
    }
    const int place = place_of(name);
    if (place < 0)
      return setup_.notices.push_back(
          fmt::format("the PDF {} is not to be found, so events have no weights for it", quote(name)));
    const bool is_whole_set = at == std::string::npos && members_[place].path.find("_0000.dat") != std::string::npos;
    is_whole_set ? add_set(place) : places_.push_back(place);
  }

  void add_set(int known) {
    const std::string path = members_[known].path;
    const std::size_t digits = path.rfind('_') + 1;
    const auto count =
        static_cast<int>(std::min(members_[known].info.number("NumMembers").value_or(1), 1.0 * most_variations));
    std::vector<int> found, missing;
    for (int member = 0; member < count && count > 1; ++member) {
      const int place = place_of(
          fmt::format("{}{:04}{}", path.substr(0, digits), member, path.substr(std::min(digits + 4, path.size()))));
      (place < 0 ? missing : found).push_back(place < 0 ? member : place);
    }
    const std::string& name = members_[known].name;
    // Some of a set's members would pass for all, and give too narrow a band.
    if (!missing.empty() && found.size() > 1)
      fail("the PDF {} lacks {} of its {} members, from member {} on; install all of it, or name single members in {}",
           name, missing.size(), count, missing[0], systematics_key);
    if (!missing.empty())
      setup_.notices.push_back(fmt::format("only one member of {} is installed, so it gives no error band", name));
    if (found.size() <= 1) found = {known};
    places_.insert(places_.end(), found.begin(), found.end());
  }

  /// -1 if there is no such member.
  int place_of(const std::string& name) {
    auto found = std::ranges::find(members_, name, &PdfSet::path);
    if (found != members_.end()) return static_cast<int>(found - members_.begin());
    if (!PdfSet::exists(ranks_, name)) return -1;
    PdfSet member = PdfSet::read(ranks_, name);
    const auto place = static_cast<int>(std::ranges::find(members_, member.path, &PdfSet::path) - members_.begin());
    if (place == std::ssize(members_)) members_.push_back(std::move(member));
    return place;
  }

  const Communicator& ranks_;
  RunSetup& setup_;
  std::vector<PdfSet>& members_;
  std::vector<double> places_;
};

Variation changed(Variation variation, const std::string& name, double value) {
  if (name == "mur") variation.renormalisation = value;
  if (name == "muf") variation.factorisation = value;
  if (name == "alps") variation.emission = value;
  if (name == "dyn") variation.dynamic = static_cast<int>(value);
  if (name == "pdf") variation.member = static_cast<int>(value);
  return variation;
}

WeightLabel label_of(const Variation& variation, const std::vector<PdfSet>& members, std::int64_t id) {
  const PdfSet* member = members.empty() ? nullptr : &members[variation.member];
  const bool has_other_scale = variation != Variation{.emission = variation.emission, .member = variation.member};
  WeightLabel label{std::to_string(id),
                    variation.emission != 1 ? "Emission scale variation" : "Central scale variation", "envelope"};
  if (member != nullptr && !has_other_scale && variation.emission == 1)
    label = {label.id, member->name, member->info.word("ErrorType")};
  const auto add = [&](const char* name, const std::string& value, bool is_varied) {
    label.attributes.emplace_back(name, value);
    if (is_varied) label.description += fmt::format("{}={} ", name, value);
  };
  add("MUR", fmt::format("{:#}", variation.renormalisation), variation.renormalisation != 1);
  add("MUF", fmt::format("{:#}", variation.factorisation), variation.factorisation != 1);
  if (variation.emission != 1) add("ALPSFACT", fmt::format("{:#}", variation.emission), true);
  if (variation.dynamic > 0) add("DYN_SCALE", std::to_string(variation.dynamic), true);
  if (member != nullptr) add("PDF", std::to_string(member->id), variation.member != 0);
  return label;
}

}  // namespace

Variations::Variations(const Communicator& ranks, RunSetup& setup) {
  const RunCard& card = setup.run_card;
  if (!card.flag("use_syst") || card.word("systematics_program") == "none" || setup.is_decay) return;
  if (setup.pdf) members.push_back(*setup.pdf);
  const SystematicsOptions options(card);
  const std::map<std::string, std::vector<double>> values{
      {"mur", options.numbers("mur", {"0.5", "1", "2"})},
      {"muf", options.numbers("muf", {"0.5", "1", "2"})},
      {"alps", options.numbers("alps", {"1"})},
      {"dyn", options.numbers("dyn", {"-1", "1", "2", "3", "4"})},
      {"pdf", MemberReader(ranks, setup, members).read(options.words("pdf", {"errorset"}))}};
  for (const std::vector<std::string>& block : options.blocks()) {
    std::vector<Variation> combined{{}};
    for (const std::string& name : block) {
      if (list.size() + combined.size() * values.at(name).size() > most_variations)
        options.refuse(fmt::format("a run may have {} variations", most_variations));
      for (const Variation& shorter : std::exchange(combined, {})) {
        for (const double value : values.at(name)) combined.push_back(changed(shorter, name, value));
      }
    }
    // The run's own weight is listed only as the central member of a set.
    if (block != std::vector<std::string>{"pdf"} || combined.size() == 1) std::erase(combined, Variation());
    std::ranges::copy(combined, std::back_inserter(list));
  }
  auto id = static_cast<std::int64_t>(options.numbers("start_id", {"1"})[0]);
  for (const Variation& variation : list) labels.push_back(label_of(variation, members, id++));
}

}  // namespace kaon::detail::events
