// Tabulates the strong coupling in the three ways that a PDF set may ask for, which are those of LHAPDF (Buckley et
// al., arXiv:1412.7420). The set gives a table; or the renormalisation-group equation
//
//   d alpha / d log Q^2 = -alpha^2 (b_0 + b_1 alpha + b_2 alpha^2 + b_3 alpha^3)
//
// is solved from one known value; or its solution is expanded in 1 / log(Q^2 / Lambda^2). The b_i depend on the number
// of quarks lighter than Q.

#include "kaon/events/pdf/strong_coupling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>

namespace kaon {

using namespace detail;

namespace {

using std::numbers::pi;

/// A computed coupling is frozen below 1 GeV and above 10^8 GeV.
constexpr double highest_log_q2 = 36.8;
constexpr double knot_spacing = 0.1;

/// The rules by which the coupling runs.
struct RunningRules {
  int loops = 2;
  /// The masses of the charm, bottom and top quarks.
  std::array<double, 3> thresholds{};
  int least_flavours = 3;
  int most_flavours = 5;
  bool decouples = false;

  int flavours(double log_q2) const {
    const auto light = std::ranges::count_if(thresholds, [&](double mass) { return 2 * std::log(mass) < log_q2; });
    return std::clamp(3 + static_cast<int>(light), least_flavours, most_flavours);
  }

  /// The coefficients of -d alpha / d log Q^2, from that of alpha^2.
  std::array<double, 4> beta(double n) const {
    std::array<double, 4> terms{
        (33 - 2 * n) / (12 * pi), (153 - 19 * n) / (24 * pi * pi),
        (2857 - 5033 * n / 9 + 325 * n * n / 27) / (128 * std::pow(pi, 3)),
        (29242.964 - 6946.2896 * n + 405.08904 * n * n + 1.4993141 * n * n * n) / (256 * std::pow(pi, 4))};
    std::fill(terms.begin() + loops, terms.end(), 0);
    return terms;
  }

  double slope(double alpha, int n) const {
    const auto b = beta(n);
    return -alpha * alpha * (b[0] + alpha * (b[1] + alpha * (b[2] + alpha * b[3])));
  }

  /// The step where a quark of this MS-bar mass joins the light ones, or leaves them.
  double across_threshold(double alpha, int from, int to) const {
    if (!decouples || from == to) return alpha;
    const double a = alpha / pi;
    const double step =
        (loops >= 2 ? 11.0 / 72 : 0) + (loops >= 3 ? (0.972057 - 0.0846515 * std::min(from, to)) * a : 0);
    return alpha * (1 + (from - to) * step * a * a);
  }

  /// One classical Runge-Kutta step, of `length` in log Q^2 with `n` flavours.
  double step(double alpha, double length, int n) const {
    const double k1 = slope(alpha, n);
    const double k2 = slope(alpha + length / 2 * k1, n);
    const double k3 = slope(alpha + length / 2 * k2, n);
    return alpha + length / 6 * (k1 + 2 * k2 + 2 * k3 + slope(alpha + length * k3, n));
  }

  /// The coupling as a series in 1 / t, for t = log(Q^2 / Lambda^2).
  double expansion(double t, int n) const {
    const auto b = beta(n);
    const double l = std::log(t);
    const double y = 1 / (b[0] * b[0] * t);
    const double terms[] = {1, -b[1] * l * y, (b[1] * b[1] * (l * l - l - 1) + b[0] * b[2]) * y * y,
                            -(std::pow(b[1], 3) * (l * l * l - 2.5 * l * l - 2 * l + 0.5) + 3 * b[0] * b[1] * b[2] * l -
                              0.5 * b[0] * b[0] * b[3]) *
                                y * y * y};
    double sum = 0;
    for (int loop = 0; loop < loops; ++loop) sum += terms[loop];
    return sum / (b[0] * t);
  }

  /// Rising values of log Q^2, among them the thresholds and `extra`.
  std::vector<double> places(double extra) const {
    std::vector<double> all{extra};
    for (int index = 0; index * knot_spacing < highest_log_q2; ++index) all.push_back(index * knot_spacing);
    for (const double mass : thresholds) all.push_back(std::clamp(2 * std::log(mass), 0.0, highest_log_q2));
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }
};

/// Steps up and down from `value` at `scale`. Each interval has two knots of its own, since a threshold may lie
/// between.
StrongCoupling solve(const RunningRules& running, double value, double scale) {
  // Near its pole the coupling means nothing, and must only stay finite.
  constexpr double largest = 4;
  const std::vector<double> places = running.places(2 * std::log(scale));
  const auto flavours_after = [&](std::size_t knot) { return running.flavours((places[knot] + places[knot + 1]) / 2); };
  const std::size_t start = std::ranges::find(places, 2 * std::log(scale)) - places.begin();
  StrongCoupling coupling{std::vector<CouplingKnot>(2 * (places.size() - 1))};
  for (const int direction : {1, -1}) {
    double alpha = value;
    int flavours = running.flavours(places[start]);
    for (std::size_t from = start, to = start + direction; to < places.size(); from = to, to += direction) {
      const std::size_t interval = std::min(from, to);
      alpha = running.across_threshold(alpha, flavours, flavours_after(interval));
      flavours = flavours_after(interval);
      for (const std::size_t end : {from, to}) {
        if (end == to) alpha = std::min(largest, running.step(alpha, places[to] - places[from], flavours));
        coupling.knots[interval + end] = {places[end], alpha, alpha < largest ? running.slope(alpha, flavours) : 0};
      }
    }
  }
  return coupling;
}

StrongCoupling from_lambdas(const RunningRules& running, const events::PdfInfo& info) {
  const auto key_of = [](int flavours) { return "AlphaS_Lambda" + std::to_string(flavours); };
  const std::vector<double> places = running.places(0);
  StrongCoupling coupling;
  for (std::size_t knot = 0; knot + 1 < places.size(); ++knot) {
    int flavours = running.flavours((places[knot] + places[knot + 1]) / 2);
    while (flavours > 3 && !info.has(key_of(flavours))) --flavours;
    while (flavours < 6 && !info.has(key_of(flavours))) ++flavours;
    const double lambda = info.number(key_of(flavours)).value_or(0);
    if (lambda <= 0 || lambda >= 1) info.refuse(key_of(flavours), "should lie between 0 and 1 GeV");
    const auto at = [&](double place) { return running.expansion(place - 2 * std::log(lambda), flavours); };
    for (const double place : {places[knot], places[knot + 1]}) {
      coupling.knots.push_back({place, at(place), (at(place + 1e-5) - at(place - 1e-5)) / 2e-5});
    }
  }
  return coupling;
}

// A knot's slope is the mean of its neighbours' secants, which do not cross a threshold.
StrongCoupling from_table(const events::PdfInfo& info) {
  const std::vector<double> scales = info.numbers("AlphaS_Qs");
  const std::vector<double> values = info.numbers("AlphaS_Vals");
  if (scales.size() < 2 || !std::ranges::is_sorted(scales) || scales[0] <= 0 || scales[0] == scales.back()) {
    info.refuse("AlphaS_Qs", "should be a list of positive, rising scales");
  }
  if (values.size() != scales.size() || std::ranges::min(values) <= 0) {
    info.refuse("AlphaS_Vals", "should have a positive value for each of AlphaS_Qs");
  }
  StrongCoupling coupling;
  for (std::size_t knot = 0; knot < scales.size(); ++knot) {
    double sum = 0;
    int secants = 0;
    for (const std::size_t other : {knot - 1, knot + 1}) {
      if (other >= scales.size() || scales[other] == scales[knot]) continue;
      sum += (values[other] - values[knot]) / (2 * std::log(scales[other] / scales[knot]));
      ++secants;
    }
    coupling.knots.push_back({2 * std::log(scales[knot]), values[knot], sum / std::max(secants, 1)});
  }
  const std::size_t next = std::ranges::upper_bound(scales, scales[0]) - scales.begin();
  coupling.power_below = std::log(values[next] / values[0]) / (2 * std::log(scales[next] / scales[0]));
  return coupling;
}

/// `type` is the set's AlphaS_Type. A key with the prefix AlphaS_ overrides the one without it.
RunningRules running_of(const events::PdfInfo& info, const std::string& type) {
  const auto bounded = [&](const std::string& key, double standard, double least, double most) {
    const double value = info.number("AlphaS_" + key).value_or(info.number(key).value_or(standard));
    if (value < least || value > most) info.refuse(info.has(key) ? key : "AlphaS_" + key, "is out of range");
    return value;
  };
  const auto mass = [&](const std::string& quark, double standard) {
    return bounded("Threshold" + quark, bounded("M" + quark, standard, 0, 1e300), 0, 1e300);
  };
  // LHAPDF's solvers take the order for the number of loops, while a set's own order counts from 0.
  const double loops = type.empty() ? bounded("OrderQCD", 1, 0, 4) + 1 : bounded("OrderQCD", 4, 0, 5);
  RunningRules running{.loops = static_cast<int>(std::min(loops, 4.0)),
                       .thresholds = {mass("Charm", 1.29), mass("Bottom", 4.19), mass("Top", 172.9)},
                       .most_flavours = static_cast<int>(bounded("NumFlavors", 6, 3, 6)),
                       .decouples = type == "ode"};
  if (info.word("AlphaS_FlavorScheme") == "fixed" || info.word("FlavorScheme") == "fixed") {
    running.least_flavours = running.most_flavours;
  }
  return running;
}

}  // namespace

StrongCoupling StrongCoupling::fixed(double value) { return {{{0, value, 0}}}; }

StrongCoupling StrongCoupling::running_from(double value, double scale, int loops) {
  return solve({.loops = loops, .thresholds = {1.42, 4.7, 173}}, value, scale);
}

std::optional<StrongCoupling> StrongCoupling::of_set(const events::PdfInfo& info) {
  const std::string type = info.word("AlphaS_Type");
  if (type == "ipol" || (type.empty() && info.has("AlphaS_Vals"))) return from_table(info);
  if (!type.empty() && type != "ode" && type != "analytic")
    info.refuse("AlphaS_Type", "should be ipol, ode or analytic");

  const RunningRules running = running_of(info, type);
  const bool has_lambda = info.has("AlphaS_Lambda4") || info.has("AlphaS_Lambda5");
  if (type != "ode" && has_lambda && running.loops > 0) return from_lambdas(running, info);
  const bool has_reference = info.has("AlphaS_Reference") && info.has("AlphaS_MassReference");
  const std::string_view value_key = has_reference ? "AlphaS_Reference" : "AlphaS_MZ";
  const std::string_view scale_key = has_reference ? "AlphaS_MassReference" : "MZ";
  const std::optional<double> value = info.number(value_key);
  if (!value) return std::nullopt;
  if (*value <= 0 || *value >= 1) info.refuse(value_key, "should lie between 0 and 1");
  const double scale = info.number(scale_key).value_or(91.1876);
  if (scale <= 0) info.refuse(scale_key, "should be positive");
  return solve(running, *value, scale);
}

}  // namespace kaon
