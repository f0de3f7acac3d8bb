#pragma once

#include <memory>
#include <vector>

#include "kaon/amplitude/table/table.hpp"

namespace kaon {
class Context;
}  // namespace kaon

namespace kaon::detail::madgraph {

/// Runs a table for events in host memory, and brings its details there.
class TableRunner {
 public:
  /// The most events of one run.
  static int capacity();
  static amplitude::TableOptions options_for(Context* context, const Process& process, TChannelWidths widths);

  /// Only a GPU needs a `context`. A CPU runs the table on the calling thread.
  TableRunner(Context* context, const Process& process, const amplitude::Table& table);
  TableRunner(const TableRunner&) = delete;
  TableRunner& operator=(const TableRunner&) = delete;
  ~TableRunner();

  /// `momenta` are in whole blocks. `alpha_s` is null for the card's.
  void run(int events, const double* momenta, const double* alpha_s);

  double value(int event) const { return values_[event]; }
  /// Zero for the row -1.
  double detail(int row, int event) const { return row < 0 ? 0 : details_[row * stride_ + event]; }

 private:
  struct Machine;

  std::unique_ptr<Machine> machine_;
  int rows_;
  std::size_t stride_ = 0;
  std::vector<double> values_;
  std::vector<double> details_;
};

}  // namespace kaon::detail::madgraph
