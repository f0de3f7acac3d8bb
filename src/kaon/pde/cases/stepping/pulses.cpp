#include "kaon/pde/cases/stepping/pulses.hpp"

#include <set>

#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/element/interval.hpp"
#include "kaon/pde/formula/enclosure.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

/// One formula over one step.
struct StepData {
  Formula formula;
  double times[3];
  /// In place of the samples' own u, if it is a number.
  double u;

  KAON_INLINE double unknown(const Sample& at) const { return std::isnan(u) ? at.u[0] : u; }
  KAON_INLINE double value(const Sample& at, double time) const {
    return formula.of_numbers(at.label, at.x[0], at.x[1], at.x[2], time, unknown(at));
  }
  KAON_INLINE Enclosure at_stages(const Sample& at) const {
    Enclosure seen = Enclosure::empty();
    for (const double time : times) seen.include(value(at, time));
    return seen;
  }
};

/// Minus the height of a pulse that matters no more than a smooth crest, which exceeds the stages' values by at most
/// 0.21 of their spread.
struct NegligibleHeight {
  StepData data;

  KAON_INLINE double operator()(const Sample& at) const {
    const Enclosure seen = data.at_stages(at);
    const double height = 0.3 * (seen.high - seen.low) + 1e-6 * math::max(-seen.low, seen.high);
    return std::abs(height) < HUGE_VAL ? -height : 0;
  }
};

/// Finds the highest pulse at one place, to within a factor of two, by branch and bound.
struct PulseSearch {
  /// Halvings of a step. A formula whose terms cancel has wide bounds everywhere, so the spans are limited too.
  static constexpr int most_depth = 48;
  static constexpr int most_spans = 300;

  struct Pulse {
    double height;
    double time;
  };

  StepData data;
  double negligible;

  KAON_INLINE double operator()(const Sample& at) const { return -find(at).height; }

  KAON_INLINE Pulse find(const Sample& at) const {
    struct Span {
      Enclosure t;
      double most;
    };
    const Enclosure seen = data.at_stages(at);
    const auto excess = [&](const Enclosure& values) {
      return math::max(values.high - seen.high, seen.low - values.low);
    };
    const auto span = [&](double from, double to) {
      return Span{{from, to}, excess(enclose(data.formula, at, {from, to}, data.unknown(at)))};
    };
    Pulse best{0, 0};
    if (!(seen.low <= seen.high)) return best;
    const double shortest = std::ldexp(data.times[2], -most_depth);
    Span open[most_depth + 2];
    open[0] = span(data.times[0], data.times[2]);
    for (int count = 1, spans = 0; count > 0 && spans < most_spans;) {
      const Span next = open[--count];
      if (!(next.most > math::max(negligible, 2 * best.height)) || next.t.high - next.t.low <= shortest) continue;
      ++spans;
      const double middle = 0.5 * (next.t.low + next.t.high);
      const double height = excess(Enclosure::of(data.value(at, middle)));
      if (height > math::max(negligible, best.height) && height < HUGE_VAL) best = {height, middle};
      const Span halves[] = {span(next.t.low, middle), span(middle, next.t.high)};
      const int better = halves[1].most > halves[0].most ? 1 : 0;
      open[count++] = halves[1 - better];
      open[count++] = halves[better];
    }
    return best;
  }
};

double time_of_pulse(Context& context, const PulseSearch& search, const Sample& at) {
  return sum_each<1>(
      context, {"kaon::case::pulse"}, 1,
      KOKKOS_LAMBDA(LocalIndex, Sums<1> & sums) { sums[0] += search.find(at).time; })[0];
}

bool is_uniform(const Expression& formula) {
  return !formula.uses(Variable::x) && !formula.uses(Variable::y) && !formula.uses(Variable::z);
}

class Pulses {
 public:
  template <class System>
  Pulses(CaseRun& run, System& system) : run_(run), u_(system.solution()), store_(run.context) {
    watch_coefficient([](const Material& material) { return material.diffusivity; });
    watch_coefficient([](const Material& material) { return material.reaction; });
    watch_coefficient([](const Material& material) { return material.source[0]; });
    const int dimension = run.problem.dimension;
    for (int axis = 0; axis < dimension; ++axis)
      watch_coefficient([&](const Material& material) { return material.velocity[axis]; });
    for (int entry = 0; entry < dimension * dimension; ++entry)
      watch_coefficient([&](const Material& material) { return material.tensor.empty() ? 0 : material.tensor[entry]; });
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      if (!condition.values[0].uses(Variable::t)) continue;
      const Labels facets = facets_left_to(run, condition);
      conditions_.push_back({store_.add(condition.values), is_uniform(condition.values[0]),
                             condition.kind == BoundaryCondition::exchange, facets,
                             run.mesh ? select_faces(run.context, *run.mesh, facets) : DeviceView<LocalIndex>()});
    }
  }

  bool is_idle() const { return coefficients_.empty() && conditions_.empty(); }

  /// The earliest of all formulas' pulses.
  template <class Samples>
  std::optional<double> find(const Samples& domain, const StageTimes& times) const {
    double first = HUGE_VAL;
    const auto search = [&](auto samples, const Watched& watched, double u) {
      if (watched.is_uniform) samples.count = std::min(samples.count, 1);
      const StepData data{watched.formula, {times[0], times[1], times[2]}, u};
      const PulseSearch pulses{data, -find_least(run_.context, samples, NegligibleHeight{data}).value};
      const LeastSample highest = find_least(run_.context, samples, pulses);
      if (highest.value < 0) first = std::min(first, time_of_pulse(run_.context, pulses, highest.at));
    };
    for (const Watched& coefficient : coefficients_) search(domain, coefficient, NAN);
    for (const Watched& condition : conditions_) {
      // An exchange falls as u rises, so it cannot vanish at both of u's extremes.
      const Interval range = condition.uses_unknown ? ranges_of(run_.context, u_.owned(), 1)[0] : Interval{0, 0};
      for (const double u : std::set{range.low, range.high}) {
        if (run_.mesh) search(DomainSamples(run_, condition.faces), condition, u);
        for (const int side : run_.mesh ? Labels() : condition.facets)
          search(DomainSamples::on_side(run_, side), condition, u);
      }
    }
    return first < HUGE_VAL ? std::optional(first) : std::nullopt;
  }

 private:
  struct Watched {
    Formula formula;
    /// Whether one sample stands for all.
    bool is_uniform;
    bool uses_unknown;
    /// Of a condition.
    Labels facets;
    DeviceView<LocalIndex> faces;
  };

  void watch_coefficient(const std::function<Expression(const Material&)>& pick) {
    const std::vector<Expression> pieces = run_.by_region(pick);
    if (!uses_time(pieces)) return;
    coefficients_.push_back(
        {store_.add(pieces), pieces.size() == 1 && is_uniform(pieces[0]) && !pieces[0].uses(Variable::u)});
  }

  CaseRun& run_;
  const Vector& u_;
  /// The run's own formulas have one time written into them.
  FormulaStore store_;
  std::vector<Watched> coefficients_;
  std::vector<Watched> conditions_;
};

}  // namespace

PulseFinder pulse_finder(CaseRun& run, GridSystem& system) {
  const auto pulses = std::make_shared<const Pulses>(run, system);
  if (pulses->is_idle()) return nullptr;
  return [&run, &system, pulses](const StageTimes& times) {
    return pulses->find(GridSamples(run.context, system, false), times);
  };
}

PulseFinder pulse_finder(CaseRun& run, ElementSystem& system) {
  const auto pulses = std::make_shared<const Pulses>(run, system);
  if (pulses->is_idle()) return nullptr;
  // Some samples for each node, whatever the element.
  const Case& problem = run.problem;
  const BasisTable points(run.context, problem.dimension, problem.order,
                          problem.dimension == 3 && problem.order == 1 ? 1 : 2);
  return [&run, &system, pulses, points](const StageTimes& times) {
    return pulses->find(CellSamples(run.context, system.function(), points), times);
  };
}

}  // namespace kaon::detail
