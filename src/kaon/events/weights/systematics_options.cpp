#include "kaon/events/weights/systematics_options.hpp"

#include <cmath>

#include "kaon/core/text/text.hpp"
#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {

SystematicsOptions::SystematicsOptions(const RunCard& card) : card_(card) {
  const bool has_sys_settings = !card.has(systematics_key) && (card.has("sys_scalefact") || card.has("sys_pdf"));
  if (has_sys_settings) {
    for (const auto& [name, key] :
         {std::pair("mur", "sys_scalefact"), {"muf", "sys_scalefact"}, {"alps", "sys_alpsfact"}, {"pdf", "sys_pdf"}})
      add(name, card.value_of(key));
    return;
  }
  const std::string_view text = card.value_of(systematics_key);
  for (std::size_t start = 0; (start = text.find("--", start)) != std::string_view::npos;) {
    const std::string_view option = text.substr(start + 2, text.find_first_of("'\" ]", start) - start - 2);
    const std::string name(option.substr(0, option.find('=')));
    if (!is_among(name, "mur muf alps dyn pdf together start_id") || name.size() == option.size())
      refuse("the options are --mur, --muf, --alps, --dyn, --pdf, --together and --start_id, each with '='");
    if (name == "together") together_.emplace_back(option.substr(name.size() + 1));
    add(name, option.substr(name.size() + 1));
    start += option.size() + 2;
  }
}

std::vector<std::string> SystematicsOptions::words(const std::string& name,
                                                   const std::vector<std::string>& usual) const {
  return values_.contains(name) ? values_.at(name) : usual;
}

std::vector<double> SystematicsOptions::numbers(const std::string& name, const std::vector<std::string>& usual) const {
  std::vector<double> found;
  for (const std::string& word : words(name, usual)) {
    const double value = found.emplace_back(parse_real(word).value_or(NAN));
    if (name == "dyn" ? !is_among(word, "-1 1 2 3 4") : !(value > 0 && value < 1e9))
      refuse(fmt::format("{} is no value for --{}", quote(word), name));
  }
  return found;
}

std::vector<std::vector<std::string>> SystematicsOptions::blocks() const {
  std::vector<std::vector<std::string>> blocks;
  std::string combined;
  for (const std::string& list : together_.empty() ? std::vector<std::string>{"mur,muf,dyn"} : together_) {
    blocks.emplace_back();
    for (const std::string_view name : pieces_of(list, ',')) {
      if (!is_among(name, "mur muf alps dyn pdf")) refuse("--together takes mur, muf, alps, dyn and pdf");
      combined += blocks.back().emplace_back(name) + " ";
    }
  }
  for (const char* name : {"mur", "muf", "alps", "dyn", "pdf"}) {
    if (!is_among(name, combined)) blocks.push_back({name});
  }
  return blocks;
}

void SystematicsOptions::add(const std::string& name, std::string_view list) {
  Tokenizer words(list, "", "");
  for (words.next_line(); words.has_word();) {
    if (const std::string_view word = words.word(""); !is_among(lower_case(word), "none &&"))
      values_[name].emplace_back(word);
  }
}

}  // namespace kaon::detail::events
