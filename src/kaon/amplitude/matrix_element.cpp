#include "kaon/amplitude/matrix_element.hpp"

#include "kaon/core/choice.hpp"
#include "kaon/core/launch.hpp"

namespace kaon {
namespace {

constexpr std::string_view precision_names[] = {"double", "mixed"};

LocalIndex redo_untrusted(Context& context, const amplitude::Executable<double>& in_double, const Momenta& momenta,
                          const DeviceView<double>& values, const DeviceView<const double>& alpha_s) {
  const Kernel kernel{"kaon::amplitude::redo"};
  const DeviceView<LocalIndex> events = select_items(
      context, kernel, momenta.events(), KOKKOS_LAMBDA(LocalIndex event) { return values(event) < 0; });
  const auto count = static_cast<LocalIndex>(events.size());
  if (count == 0) return 0;
  const auto couplings =
      allocate<DeviceView<double>>("kaon::amplitude::redone_couplings", alpha_s.size() > 0 ? count : 0);
  const auto redone = allocate<DeviceView<double>>("kaon::amplitude::redone_values", count);
  for_each(
      context, kernel, static_cast<LocalIndex>(couplings.size()),
      KOKKOS_LAMBDA(LocalIndex index) { couplings(index) = alpha_s(events(index)); });
  in_double.run(momenta.select(context, events), couplings, redone);
  for_each(
      context, kernel, count, KOKKOS_LAMBDA(LocalIndex index) { values(events(index)) = redone(index); });
  return count;
}

}  // namespace

Precision parse_precision(std::string_view name) { return parse_choice<Precision>("precision", precision_names, name); }
std::string_view name_of(Precision precision) { return precision_names[static_cast<int>(precision)]; }

MatrixElement::MatrixElement(Context& context, const Process& process, Precision precision, TChannelWidths widths)
    : MatrixElement(context, process, precision,
                    amplitude::build_table(process, amplitude::table_options(context, process, false, widths))) {}

MatrixElement::MatrixElement(Context& context, const Process& process, Precision precision,
                             const amplitude::Table& table)
    : context_(context), in_double_(context, process, table) {
  if (precision == Precision::mixed) in_single_.emplace(context, process, table);
  summary_ = {table.colour_orderings, table.helicities, table.computed_helicities,
              in_single_ ? in_single_->summary() : in_double_.summary()};
}

LocalIndex MatrixElement::evaluate(const Momenta& momenta, const DeviceView<double>& values,
                                   const DeviceView<const double>& alpha_s) const {
  if (!in_single_) {
    in_double_.run(momenta, alpha_s, values);
    return 0;
  }
  in_single_->run(momenta, alpha_s, values);
  return redo_untrusted(context_, in_double_, momenta, values, alpha_s);
}

}  // namespace kaon
