#include "kaon/amplitude/matrix_element.hpp"

#include <optional>

#include "kaon/amplitude/evaluation/double_fallback.hpp"
#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/amplitude/evaluation/parallel_tables.hpp"
#include "kaon/core/text/choice.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr std::string_view precision_names[] = {"double", "mixed"};

}  // namespace

Precision parse_precision(std::string_view name) { return parse_choice<Precision>("precision", precision_names, name); }
std::string_view name_of(Precision precision) { return precision_names[static_cast<int>(precision)]; }

struct MatrixElement::Programs {
  Programs(Context& context, const Process& process, Precision precision, const amplitude::Table& table,
           const amplitude::Slab& slab = amplitude::new_slab())
      : context(context), in_double(context, process, table, slab) {
    if (precision == Precision::mixed && table.suits_single_precision) in_single.emplace(context, process, table, slab);
    summary = {table.colour_orderings, table.helicities, table.computed_helicities,
               in_single ? in_single->summary() : in_double.summary()};
  }

  Context& context;
  amplitude::Executable<double> in_double;
  /// Only for mixed precision.
  std::optional<amplitude::Executable<float>> in_single;
  amplitude::DoubleFallback fallback;
  MatrixElementSummary summary;
};

MatrixElement::MatrixElement(Context& context, const Process& process, Precision precision, TChannelWidths widths,
                             const PeakResolution& resolution) {
  const amplitude::TableOptions options = amplitude::table_options(context, process, false, widths, resolution);
  programs_ = std::make_shared<Programs>(context, process, precision, amplitude::build_table(process, options));
}

std::vector<MatrixElement> MatrixElement::of_each(Context& context, std::span<const Process* const> processes,
                                                  std::span<const Precision> precisions, TChannelWidths widths,
                                                  const PeakResolution& resolution) {
  std::vector<amplitude::TableOptions> options;
  for (const Process* process : processes)
    options.push_back(amplitude::table_options(context, *process, false, widths, resolution));
  std::vector<MatrixElement> elements;
  const amplitude::Slab slab = amplitude::new_slab();
  amplitude::build_on_all_threads(
      options,
      [&](int index, const amplitude::TableOptions& own) { return amplitude::build_table(*processes[index], own); },
      [&](int index, const amplitude::Table& table) {
        elements.push_back(
            MatrixElement(std::make_shared<Programs>(context, *processes[index], precisions[index], table, slab)));
      });
  return elements;
}

MatrixElement MatrixElement::in_double_precision() const {
  MatrixElement copy = *this;
  copy.keeps_to_double_ = true;
  return copy;
}

const MatrixElementSummary& MatrixElement::summary() const { return programs_->summary; }

LocalIndex MatrixElement::evaluate(const Momenta& momenta, const DeviceView<double>& values,
                                   const DeviceView<const double>& alpha_s) const {
  Programs& programs = *programs_;
  if (!programs.in_single || keeps_to_double_) {
    programs.in_double.run(momenta, alpha_s, values);
    return 0;
  }
  programs.in_single->run(momenta, alpha_s, values);
  return programs.fallback.run(programs.context, programs.in_double, momenta, alpha_s, values);
}

}  // namespace kaon
