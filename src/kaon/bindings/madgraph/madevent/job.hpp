#pragma once

#include <deque>

#include "kaon/bindings/madgraph/channels/channel_events.hpp"
#include "kaon/bindings/madgraph/instance.hpp"
#include "kaon/bindings/madgraph/madevent/folders.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_comparison.hpp"

namespace kaon::detail::madgraph {

/// Kaon's part in one run of the program `madevent`, in a folder that a Conversion has prepared.
class MadEventJob {
 public:
  /// Made at the first call, by when MadEvent has read its cards.
  static MadEventJob& get();

  MadEventJob(const MadEventJob&) = delete;
  MadEventJob& operator=(const MadEventJob&) = delete;
  /// Prints how the values compared with the Fortran's.
  ~MadEventJob();

  /// For fbridge, where a subprocess has one matrix element.
  Instance& only_instance() { return *matrix(1).instance; }
  void evaluate(const ChannelEvents& batch);

  /// For SMATRIXn, whose event is the one at `place` from 1 in MadEvent's batch. Sets AMP2 and JAMP2, and keeps the
  /// helicities' squares, which are not divided by IDEN.
  void evaluate_one(int number, const double* momenta, int place, double* diagrams, double* flows);
  double helicity_square(int number) const { return helicity_squares_.at(number - 1); }

 private:
  struct Matrix {
    const MatrixFile& file;
    std::optional<Instance> instance;
    FortranComparison comparison;
  };

  MadEventJob();

  Matrix& matrix(int number);
  /// Puts `weights` in MadGraph's normalisation, and compares or replaces them with the Fortran's if that is due.
  void review(Matrix& matrix, const double* momenta, int place, bool compares, Weights& weights) const;
  static Weights fortran_weights(Matrix& matrix, const double* momenta, int place, const Weights& kaon);

  SubprocessFolder subprocess_;
  ProcessFolder folder_;
  std::shared_ptr<const Model> model_;
  /// As CUDACPP's FBRIDGE_MODE: 1 for Kaon, 0 for the Fortran, and negative for both.
  int mode_;
  std::deque<Matrix> matrices_;
  std::vector<double> helicity_squares_;
};

}  // namespace kaon::detail::madgraph
