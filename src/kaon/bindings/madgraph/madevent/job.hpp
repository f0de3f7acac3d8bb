#pragma once

#include <cstdio>
#include <cstdlib>
#include <deque>

#include "kaon/bindings/madgraph/channels/channel_events.hpp"
#include "kaon/bindings/madgraph/instance.hpp"
#include "kaon/bindings/madgraph/madevent/folders.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_comparison.hpp"

namespace kaon::detail::madgraph {

/// Kaon's part in one run of the program `madevent`, in a folder that a Conversion has prepared.
class MadEventJob {
 public:
  /// Calls `work` with the job, which is made at the first call, by when MadEvent has read its cards. An error ends the
  /// program with a message, since an exception would leave a core file in each of MadEvent's jobs.
  template <class Work>
  static void serve(const Work& work) noexcept {
    try {
      work(get());
    } catch (const std::exception& exception) {
      std::fprintf(stderr, "kaon: %s\n", exception.what());
      std::exit(1);
    }
  }

  MadEventJob(const MadEventJob&) = delete;
  MadEventJob& operator=(const MadEventJob&) = delete;
  /// Prints how the values compared with the Fortran's.
  ~MadEventJob();

  /// For fbridge, where a subprocess has one matrix element. The batch is weighed at once, and then SMATRIX1 makes each
  /// event's results from its weights.
  Instance& only_instance() { return *matrix(1).instance; }
  void evaluate(const ChannelEvents& batch);

  /// For SMATRIXn, whose event is the one at `place` from 1 in MadEvent's batch. Sets AMP2 and JAMP2, and keeps the
  /// helicities' squares, which are not divided by IDEN.
  void start_event(int number, const double* momenta, int place, double* diagrams, double* flows);
  /// Throws Error unless the momenta are still that event's, and `helicities` those of their `number`.
  double helicity_square(const double* momenta, const int* helicities, int number) const;

 private:
  struct Matrix {
    const MatrixFile& file;
    std::optional<Instance> instance;
    FortranComparison comparison;
  };

  /// The one that SMATRIXn is working on.
  struct Event {
    const CallerNumbering* numbering = nullptr;
    std::vector<double> momenta;
    std::vector<double> helicity_squares;
    /// Only in a batch: its weights, and the strong coupling that they are for.
    const Weights* weighed = nullptr;
    double coupling = 0;

    bool has_momenta(const double* others) const;
  };

  MadEventJob();
  static MadEventJob& get();

  Matrix& matrix(int number);
  /// Puts `weights` in MadGraph's normalisation, and compares or replaces them with the Fortran's if that is due.
  void review(Matrix& matrix, const double* momenta, int place, Weights& weights) const;

  SubprocessFolder subprocess_;
  ProcessFolder folder_;
  std::shared_ptr<const Model> model_;
  /// As CUDACPP's FBRIDGE_MODE: 1 for Kaon, 0 for the Fortran, and negative for both.
  int mode_;
  std::deque<Matrix> matrices_;
  Event event_;
};

}  // namespace kaon::detail::madgraph
