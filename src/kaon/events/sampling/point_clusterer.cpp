#include "kaon/events/sampling/point_clusterer.hpp"

#include <numeric>

#include "kaon/amplitude/evaluation/weighted_draw.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"
#include "kaon/events/sampling/diagram_squares.hpp"
#include "kaon/events/scales/dynamic_scale.hpp"
#include "kaon/events/scales/history_scales.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* cluster_label = "kaon::events::cluster";

/// The weights of a batch's channels.
struct ChannelWeights {
  DiagramIndex index;
  /// As [diagram][point], or null to go by denominators.
  const double* squares;
  std::size_t stride;
  double window;
  bool has_vetoes;

  KOKKOS_INLINE_FUNCTION double of(int diagram, LocalIndex slot, const FourMomentum* momenta) const {
    double weight = squares != nullptr ? squares[diagram * stride + slot] : 1;
    for (int place = 0; place < index.legs - 3 && (squares == nullptr || has_vetoes); ++place) {
      const DiagramLine& line = index.lines_of(diagram)[place];
      const LineKind& kind = index.kinds[line.kind];
      if (squares != nullptr && !kind.must_be_off_shell) continue;
      const double s = virtuality(momenta, line.legs);
      if (kind.must_be_off_shell && is_on_shell(kind, s, window)) return 0;
      if (squares == nullptr) weight /= square(s - square(kind.mass)) + (s > 0 ? square(kind.mass * kind.width) : 0);
    }
    return weight;
  }
};

}  // namespace

PointClusterer::PointClusterer(Context& context, const RunSetup& setup, const SubprocessGroup& group)
    : PointClusterer(context, setup, group.process.without_squared_orders(),
                     DiagramTables(group.process.without_squared_orders(), setup.scales.clustering)) {}

PointClusterer::PointClusterer(Context& context, const RunSetup& setup, const Process& process,
                               const DiagramTables& tables)
    : context_(context),
      scales_(setup.scales),
      draws_channel_(tables.depends_on_channel(scales_.clustering)),
      has_vetoes_(std::ranges::any_of(tables.kinds, &LineKind::must_be_off_shell)),
      kinds_(upload(context, cluster_label, tables.kinds)),
      lines_(upload(context, cluster_label, tables.lines)),
      strong_powers_(upload(context, cluster_label, tables.strong_powers)),
      rows_(upload(context, cluster_label, tables.rows)),
      row_of_line_(upload(context, cluster_label, tables.row_of_line)),
      index_{tables.legs,  tables.index().diagrams, kinds_.data(), lines_.data(), strong_powers_.data(), rows_.data(),
             tables.words, row_of_line_.data()} {
  if (!draws_channel_ || !scales_.clustering.weighs_by_squares) return;
  std::vector<int> details(index_.diagrams);
  std::iota(details.begin(), details.end(), 0);
  squares_.emplace(diagram_squares(context, setup, process, details));
}

void PointClusterer::cluster(const PhaseSpace& space, std::uint64_t seed, std::uint32_t stream,
                             const PointBatch& batch) const {
  const std::size_t stride = amplitude::detail_stride_for(batch.size);
  const DeviceView<double> squares("kaon::events::diagram_squares", squares_ ? stride * index_.diagrams : 0);
  // The table has no value, and the weights' squares are not yet in use.
  if (squares_) squares_->run(batch.helicity_momenta.first(batch.size), {}, batch.squares, squares, stride);
  const ChannelWeights weights{index_, squares_ ? squares.data() : nullptr, stride, scales_.clustering.resonance_window,
                               has_vetoes_};
  const Scales scales = scales_;
  const bool draws_channel = draws_channel_;
  for_each(
      context_, {cluster_label, batch.momenta.first(batch.size).bytes(), 64}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot) {
        const DiagramIndex& index = weights.index;
        FourMomentum momenta[most_legs];
        for (int leg = 0; leg < index.legs; ++leg) momenta[leg] = batch.momentum(slot, leg);
        // The other key keeps these numbers apart from those that made the point.
        const int drawn =
            !draws_channel
                ? 0
                : amplitude::draw_index(index.diagrams, RandomSequence(~seed, batch.numbers(slot), stream).next(),
                                        [&](int diagram) { return weights.of(diagram, slot, momenta); });
        JetLines lines = lines_in_channel(index, scales.clustering, momenta, drawn < 0 ? 0 : drawn, draws_channel);
        const double dynamic =
            scales.dynamic == DynamicScale::clustering
                ? 0
                : scales.dynamic_factor * dynamic_scale(scales.dynamic, space, batch.point(space, slot));
        HistoryScales(index, scales, lines).fill(dynamic, space.beams.hadron, batch.clustered(slot));
      });
}

}  // namespace kaon::detail::events
