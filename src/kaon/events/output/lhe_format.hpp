#pragma once

// The text of a Les Houches event file, version 3.0. The format is that of Alwall et al., "A standard format for Les
// Houches Event Files", arXiv:hep-ph/0609017.

#include <string>
#include <string_view>

#include "kaon/events/event.hpp"
#include "kaon/events/output/lhe_header.hpp"

namespace kaon::detail::events {

/// Writes the events of one file.
class LheFormat {
 public:
  explicit LheFormat(const LheHeader& header);

  void append(const Event& event, std::string& text) const;

 private:
  void append_jet_scales(const Event& event, std::string& text) const;

  /// Whether jets' scales are a tag, as from version 3 on, and not a comment.
  bool has_scales_tag_;
  /// What stands before each of the further weights.
  std::vector<std::string> weight_openings_;
};

/// Everything after the last event. It says so if there are fewer than were asked for.
std::string lhe_closing(GlobalIndex events, GlobalIndex requested);

inline constexpr std::string_view lhe_event_end = "</event>\n";
/// Appends `events`, which LheFormat made, with each weight multiplied by `factor`.
void append_with_scaled_weights(std::string_view events, double factor, std::string& text);

}  // namespace kaon::detail::events
