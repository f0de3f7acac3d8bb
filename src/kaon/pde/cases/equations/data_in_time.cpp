// The error control cannot see a pulse that falls between two steps, but it does see one in which a step ends. So the
// formulas are sampled in t beforehand, and every intermediate result is watched, since a factor in x may hide the
// pulse at the places that are sampled. There is a stop
//   - halfway between any two switches of a comparison, floor, min or max, as in t > 100 && t < 110;
//   - where the argument of abs, a power or a smooth step changes sign, as in exp(-(t - 105)^2);
//   - at each sharp maximum or minimum.
// The first two are found by bisection, so such a pulse may be far shorter than the samples' spacing.

#include "kaon/pde/cases/equations/data_in_time.hpp"

namespace kaon::detail {
namespace {

/// Primes, so that the samples keep time with no round period.
constexpr int samples_at_first_place = 100003;
constexpr int samples_at_other_places = 10007;
constexpr int places = 8;
/// A long formula has fewer samples.
constexpr int most_operations = 20'000'000;
constexpr int most_switches_between_samples = 32;

using Position = std::array<double, 3>;

/// A formula at one place and time, step by step.
struct Trace {
  std::vector<double> values;
  /// Which way each step went that can jump or kink, and the sign of each argument that can centre a pulse.
  std::vector<double> branches;
  std::vector<bool> signs;

  bool is_like(const Trace& other) const { return branches == other.branches && signs == other.signs; }
};

/// The course of one step's value since its last turn.
struct Trend {
  double extreme;
  double time = 0;
  int direction = 0;
};

class PulseSearch {
 public:
  PulseSearch(const Expression& formula, const Position& place, double end, std::vector<double>& stops)
      : steps_(formula.steps()), place_(place), end_(end), stops_(stops) {}

  void run(int samples) {
    Trace before;
    Trace after;
    evaluate(0, before);
    std::vector<Trend> trends;
    trends.reserve(steps_.size());
    for (const double value : before.values) trends.push_back({value});
    const double spacing = end_ / samples;
    for (int sample = 1; sample <= samples; ++sample) {
      evaluate(sample * spacing, after);
      if (!before.is_like(after)) find_switches((sample - 1) * spacing, before, sample * spacing, after);
      for (std::size_t step = 0; step < trends.size(); ++step) {
        Trend& trend = trends[step];
        const double change = after.values[step] - trend.extreme;
        if (std::abs(change) <= 1e-13 * std::abs(trend.extreme)) continue;
        if (change * trend.direction < 0 && is_sharp(step, trend.time, spacing)) stops_.push_back(trend.time);
        trend = {after.values[step], sample * spacing, change > 0 ? 1 : -1};
      }
      std::swap(before, after);
    }
  }

 private:
  /// A formula in u is taken at u = 1.
  void evaluate(double time, Trace& trace) {
    const double variables[] = {place_[0], place_[1], place_[2], time, 1};
    trace.values.clear();
    trace.branches.clear();
    trace.signs.clear();
    stack_.clear();
    for (const FormulaStep& step : steps_) {
      if (step.operation <= Operation::variable) {
        stack_.push_back(step.operation == Operation::constant ? step.value : variables[step.argument]);
      } else {
        apply(step, trace);
      }
      trace.values.push_back(stack_.back());
    }
  }

  void apply(const FormulaStep& step, Trace& trace) {
    using enum Operation;
    const Operation operation = step.operation;
    const double last = stack_.back();
    if (operation < add) {
      stack_.back() = apply_to_one(step, last);
      if (operation == floor) trace.branches.push_back(std::isnan(last) ? 0 : stack_.back());
      if (operation == abs || operation == whole_power || operation == tanh || operation == atan || operation == cosh)
        trace.signs.push_back(last < 0);
      return;
    }
    stack_.pop_back();
    const double previous = stack_.back();
    if (operation == if_else) {
      stack_.pop_back();
      stack_.back() = stack_.back() != 0 ? previous : last;
      return;
    }
    stack_.back() = apply_to_two(operation, previous, last);
    if (operation == min || operation == max) trace.branches.push_back(previous < last ? 1 : 0);
    if (operation >= less) trace.branches.push_back(stack_.back());
  }

  void find_switches(double from, Trace first, double to, const Trace& last) {
    Trace probe;
    for (int found = 0; found < most_switches_between_samples && !first.is_like(last); ++found) {
      double beyond = to;
      while (beyond - from > 1e-14 * end_) {
        const double middle = 0.5 * (from + beyond);
        evaluate(middle, probe);
        (probe.is_like(first) ? from : beyond) = middle;
      }
      evaluate(beyond, probe);
      if (probe.branches != first.branches) stops_.push_back(0.5 * (std::exchange(last_switch_, beyond) + beyond));
      if (probe.signs != first.signs) stops_.push_back(beyond);
      from = beyond;
      first = probe;
    }
  }

  /// False for a turn that is one parabola over the length of a step, and so needs no stop.
  bool is_sharp(std::size_t step, double time, double spacing) {
    Trace probe;
    const auto value = [&](double at) {
      evaluate(at, probe);
      return probe.values[step];
    };
    const auto curvature = [&](double reach) {
      return (value(time - reach) - 2 * value(time) + value(time + reach)) / (reach * reach);
    };
    const double close_by = curvature(spacing);
    return !(std::abs(curvature(longest_share_of_time * end_) - close_by) < 0.3 * std::abs(close_by));
  }

  std::span<const FormulaStep> steps_;
  Position place_;
  double end_;
  std::vector<double>& stops_;
  std::vector<double> stack_;
  double last_switch_ = 0;
};

std::vector<Expression> formulas_in_time(const Case& problem) {
  std::vector<Expression> found;
  const auto take = [&](const std::vector<Expression>& formulas) {
    std::ranges::copy_if(formulas, std::back_inserter(found),
                         [](const Expression& formula) { return formula.uses(Variable::t); });
  };
  for (const Material& material : problem.materials) {
    take({material.diffusivity, material.reaction});
    take(material.tensor);
    take(material.velocity);
    take(material.source);
  }
  for (const BoundaryCondition& condition : problem.boundaries) take(condition.values);
  return found;
}

/// Spread over the box around the domain, and the same on every rank.
std::vector<Position> places_in_domain(const CaseRun& run) {
  constexpr Position strides{0.819173, 0.671044, 0.549700};
  const std::vector<double> vertices =
      run.mesh ? download(run.context, run.mesh->vertices.coordinates) : std::vector<double>();
  std::vector<Position> spread(places);
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    const std::optional<Box>& grid = run.problem.grid;
    double low = grid ? grid->origin[axis] : HUGE_VAL;
    double high = grid ? low + grid->size[axis] : -HUGE_VAL;
    for (std::size_t at = axis; at < vertices.size(); at += 3) {
      low = std::min(low, vertices[at]);
      high = std::max(high, vertices[at]);
    }
    low = run.context.communicator().min(low);
    high = run.context.communicator().max(high);
    for (int place = 0; place < places; ++place)
      spread[place][axis] = low + (high - low) * std::fmod(0.5 + place * strides[axis], 1);
  }
  return spread;
}

}  // namespace

std::vector<double> stops_for_pulses(const CaseRun& run) {
  std::vector<double> stops;
  const std::vector<Expression> formulas = formulas_in_time(run.problem);
  if (formulas.empty()) return stops;
  const std::vector<Position> spread = places_in_domain(run);
  for (const Expression& formula : formulas) {
    const bool varies = formula.uses(Variable::x) || formula.uses(Variable::y) || formula.uses(Variable::z);
    const int most = most_operations / static_cast<int>(formula.steps().size());
    for (int place = 0; place < (varies ? places : 1); ++place) {
      PulseSearch(formula, spread[place], run.problem.end_time, stops)
          .run(std::min(most, place == 0 ? samples_at_first_place : samples_at_other_places));
    }
  }
  std::ranges::sort(stops);
  return stops;
}

}  // namespace kaon::detail
