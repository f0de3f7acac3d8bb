#include "kaon/events/sampling/off_shell_share.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/core/math/place_among.hpp"
#include "kaon/events/sampling/diagram_squares.hpp"

namespace kaon::detail::events {

namespace {

constexpr std::size_t most_off_shell_resonances = 64;

}  // namespace

std::optional<OffShellShare> OffShellShare::of(Context& context, const RunSetup& setup, const Process& process) {
  if (std::ranges::all_of(process.parts(), [](const ProcessPart& part) { return part.off_shell.empty(); }))
    return std::nullopt;
  std::vector<Resonance> resonances;
  std::vector<std::uint64_t> resonances_of_detail;
  std::vector<int> details;
  for (const amplitude::SingleDiagram& diagram : amplitude::channel_diagrams(process, "'$'")) {
    std::uint64_t bits = 0;
    for (const amplitude::SingleDiagram::Line& line : diagram.lines) {
      if (!line.must_be_off_shell) continue;
      const Particle& particle = process.model().particles[line.particle];
      const int place = place_among(resonances, {line.legs, particle.mass, particle.width});
      if (resonances.size() > most_off_shell_resonances)
        fail("'$' may remove {} resonances of a process", most_off_shell_resonances);
      bits |= std::uint64_t{1} << place;
    }
    details.push_back(place_among(resonances_of_detail, bits));
  }
  if (resonances.empty()) return std::nullopt;
  OffShellShare share(diagram_squares(context, setup, process.without_squared_orders(), details),
                      setup.resonance_window);
  share.resonances_ = upload(context, "kaon::events::off_shell", resonances);
  share.resonances_of_detail_ = upload(context, "kaon::events::off_shell", resonances_of_detail);
  return share;
}

void OffShellShare::apply(Context& context, const PointBatch& batch, const DeviceView<const double>& alpha_s) const {
  const auto resonances = resonances_;
  const auto resonances_of_detail = resonances_of_detail_;
  const double widths = widths_;
  const std::size_t stride = amplitude::detail_stride_for(batch.size);
  const DeviceView<double> squares("kaon::events::diagram_squares", stride * resonances_of_detail.size());
  // The table has no value, and the weights' squares are not yet in use.
  squares_.run(batch.helicity_momenta.first(batch.size), alpha_s, batch.squares, squares, stride);
  for_each(
      context, {"kaon::events::off_shell", batch.momenta.first(batch.size).bytes(), 8}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot) {
        std::uint64_t on_shell = 0;
        for (std::size_t index = 0; index < resonances.size(); ++index) {
          FourMomentum p{};
          for (int leg = 0; leg < batch.momenta.legs(); ++leg) {
            if (has_bit(resonances(index).products, leg)) p = p + batch.momentum(slot, leg);
          }
          if (std::abs(root_or_zero(p.dot(p)) - resonances(index).mass) < widths * resonances(index).width)
            on_shell |= std::uint64_t{1} << index;
        }
        double all = 0, others = 0;
        for (std::size_t detail = 0; detail < resonances_of_detail.size(); ++detail) {
          all += squares(detail * stride + slot);
          if ((resonances_of_detail(detail) & on_shell) == 0) others += squares(detail * stride + slot);
        }
        if (all > 0) batch.matrix_elements(slot) *= others / all;
      });
}

}  // namespace kaon::detail::events
