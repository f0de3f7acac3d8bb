#pragma once

// For a small sample, the integral and the events take their points from the same stream. Unweighting keeps a point if
// |w| / r exceeds the maximum weight, where r is its random number. That maximum is known only after the integration,
// so until then each rank notes the points with a large |w| / r. Unweighting then evaluates only those of the
// integral's points that it will keep. The events are the same as without this.

#include "kaon/events/sampling/integrand.hpp"

namespace kaon::detail::events {

/// Unweighting rejects all of a group's points before `end` but those listed, in rising order.
struct KnownPoints {
  GlobalIndex end = 0;
  std::vector<GlobalIndex> kept;
};

class PromisingPoints {
 public:
  /// Of one group's points before `end`, it notes those with |w| / r above `least`.
  PromisingPoints(double least, GlobalIndex end) : least_(least), end_(end) {}

  /// `first` is the first number that was drawn for the batch.
  void note(Context& context, const Integrand& integrand, const PointBatch& batch, GlobalIndex first);
  /// Once the first `points` were noted, on any ranks. Collective.
  KnownPoints known(const Communicator& ranks, GlobalIndex points, double maximum) const;

  struct Point {
    GlobalIndex number;
    double ratio;
  };

 private:
  double least_;
  GlobalIndex end_;
  std::vector<Point> points_;
};

}  // namespace kaon::detail::events
