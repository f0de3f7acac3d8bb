#include "kaon/events/output/lhe_format.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "kaon/core/text/scientific.hpp"
#include "kaon/core/text/xml.hpp"

namespace kaon::detail::events {
namespace {

constexpr std::string_view event_start = "<event>\n";

constexpr std::string_view weight_end = " </wgt>\n";

/// Builds one line of numbers. Formatting is most of the cost of writing a file.
class NumberLine {
 public:
  NumberLine& operator<<(int value) { return finish(std::to_chars(end_, std::end(text_), value).ptr); }

  NumberLine& operator<<(double value) {
    if (std::abs(value) < 1e9 && value == static_cast<int>(value)) return *this << static_cast<int>(value);
    return finish(write_scientific<12>(end_, value));
  }

  void append_to(std::string& text) {
    end_[-1] = '\n';
    text.append(text_, end_);
    end_ = text_;
  }

 private:
  NumberLine& finish(char* end) {
    *end = ' ';
    end_ = end + 1;
    return *this;
  }

  char text_[320];
  char* end_ = text_;
};

void append_history(const ScaleHistory& history, std::string& text) {
  const auto out = std::back_inserter(text);
  const auto add = [&](double value) { append_scientific<8>(value, text += ' '); };
  fmt::format_to(out, "<mgrwt>\n<rscale>{}", history.hard_power);
  add(history.renormalisation);
  fmt::format_to(out, "</rscale>\n<asrwt>{}", history.emissions);
  for (const double scale : std::span(history.emission_scales, history.emissions)) add(scale);
  text += "</asrwt>\n";
  for (const int beam : {0, 1}) {
    const std::span partons(history.partons[beam], history.parton_counts[beam]);
    fmt::format_to(out, "<pdfrwt beam=\"{}\">{}", beam + 1, partons.size());
    for (const ScaleHistory::Parton& parton : partons) fmt::format_to(out, " {}", parton.pdg);
    for (const ScaleHistory::Parton& parton : partons) add(parton.x);
    for (const ScaleHistory::Parton& parton : partons) add(parton.scale);
    text += "</pdfrwt>\n";
  }
  append_scientific<8>(history.product, text += "<totfact>");
  text += "</totfact>\n</mgrwt>\n";
}

/// Moves `rest` to `text` up to the number at `begin`, and that with a factor.
void move_with_scaled_number(std::string_view& rest, std::size_t begin, double factor, std::string& text) {
  double number = 0;
  const char* end = std::from_chars(&rest[begin], rest.data() + rest.size(), number).ptr;
  text += rest.substr(0, begin);
  text += fmt::format("{:.12e}", number * factor);
  rest.remove_prefix(end - rest.data());
}

}  // namespace

LheFormat::LheFormat(const LheHeader& header) : has_scales_tag_(header.setup.run_card.number("lhe_version") >= 3) {
  for (const WeightLabel& label : header.labels)
    weight_openings_.push_back(fmt::format("<wgt id=\"{}\"> ", xml_attribute(label.id)));
}

void LheFormat::append_jet_scales(const Event& event, std::string& text) const {
  text += has_scales_tag_ ? "<scales" : "#";
  for (std::size_t place = 0; place < event.particles.size(); ++place) {
    const double scale = event.particles[place].jet_scale;
    if (scale == 0) continue;
    text += has_scales_tag_ ? fmt::format(" pt_clust_{}=\"{:.5f}\"", place + 1, scale) : fmt::format(" {:.7e}", scale);
  }
  text += has_scales_tag_ ? "></scales>\n" : "\n";
}

void LheFormat::append(const Event& event, std::string& text) const {
  text += event_start;
  NumberLine line;
  line << static_cast<int>(event.particles.size()) << event.process << event.weight << event.scale << event.alpha_qed
       << event.alpha_s;
  line.append_to(text);
  for (const EventParticle& particle : event.particles) {
    const auto& [energy, x, y, z] = particle.momentum;
    line << particle.pdg << static_cast<int>(particle.status) << particle.mothers[0] << particle.mothers[1]
         << particle.colours[0] << particle.colours[1] << x << y << z << energy << particle.mass << particle.lifetime
         << particle.helicity;
    line.append_to(text);
  }
  if (event.particles.back().jet_scale > 0) append_jet_scales(event, text);
  if (event.history) append_history(*event.history, text);
  if (!event.weights.empty()) text += "<rwgt>\n";
  for (std::size_t index = 0; index < event.weights.size(); ++index) {
    text += weight_openings_[index];
    append_scientific<7>(event.weights[index], text);
    text += weight_end;
  }
  if (!event.weights.empty()) text += "</rwgt>\n";
  text += lhe_event_end;
}

std::string lhe_closing(GlobalIndex events, GlobalIndex requested) {
  const std::string remark = fmt::format("<!-- interrupted after {} of {} events -->\n", events, requested);
  return (events < requested ? remark : "") + "</LesHouchesEvents>\n";
}

void append_with_scaled_weights(std::string_view events, double factor, std::string& text) {
  for (std::size_t start = 0; (start = events.find(event_start)) != std::string_view::npos;) {
    // The weight is the third number of an event's first line.
    move_with_scaled_number(events, events.find(' ', events.find(' ', start) + 1) + 1, factor, text);
    for (std::size_t end = 0;
         (end = events.substr(0, events.find(lhe_event_end)).find(weight_end, 1)) != std::string_view::npos;)
      move_with_scaled_number(events, events.rfind(' ', end - 1) + 1, factor, text);
  }
  text += events;
}

}  // namespace kaon::detail::events
