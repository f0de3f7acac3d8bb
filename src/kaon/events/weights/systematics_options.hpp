#pragma once

#include <map>
#include <string>
#include <vector>

#include "kaon/events/setup/run_card.hpp"

namespace kaon::detail::events {

inline constexpr const char* systematics_key = "systematics_arguments";

/// The options that a run card gives MadGraph's program `systematics`, in a list like ['--mur=0.5,1,2',
/// '--pdf=errorset'], or in the settings sys_scalefact, sys_alpsfact and sys_pdf of earlier cards.
class SystematicsOptions {
 public:
  /// The card must outlive this. Throws Error for an unknown option.
  explicit SystematicsOptions(const RunCard& card);

  /// An option's values, or the `usual` ones if it is not given.
  std::vector<std::string> words(const std::string& name, const std::vector<std::string>& usual) const;
  std::vector<double> numbers(const std::string& name, const std::vector<std::string>& usual) const;

  /// Lists of the options whose values are combined in all ways. Each of the others is a list by itself.
  std::vector<std::vector<std::string>> blocks() const;

  [[noreturn]] void refuse(std::string_view reason) const { card_.refuse(systematics_key, reason); }

 private:
  void add(const std::string& name, std::string_view list);

  const RunCard& card_;
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> together_;
};

}  // namespace kaon::detail::events
