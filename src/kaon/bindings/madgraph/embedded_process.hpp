#pragma once

// A process is a table made at run time, so one library serves them all. A copy becomes one process's when this block
// of its data is filled in, which takes no compiler.

#include <string>

#include "kaon/amplitude/model/model_source.hpp"
#include "kaon/amplitude/model/process.hpp"
#include "kaon/amplitude/width_options.hpp"

namespace kaon::detail::madgraph {

struct LibraryOptions {
  TChannelWidths t_channel_widths = TChannelWidths::kept;
  /// Whether the fbridge calls have the argument that CUDACPP 1.01.02 added.
  bool takes_igraph = true;
  /// Whether it has no process of its own, and takes all from the MadEvent folder whose program loads it.
  bool serves_folder = false;
};

struct EmbeddedProcess {
  /// By this the block is found in the blank library's file.
  char marker[32] = "Kaon's embedded process, no. 3";
  LibraryOptions options;
  bool has_complex_masses = false;
  /// One for each flavour index, between semicolons.
  char process[1 << 15] = {};
  /// Its ModelSource::location().
  char model[4096] = {};
  /// The multiparticles, between semicolons.
  char definitions[4096] = {};
  /// For callers that name no card.
  char card[1 << 17] = {};
};

/// The bytes of a shared library with UMAMI and the fbridge calls for the flavours of a process, from those of the file
/// `blank`. They are made from `source` and `card`.
std::string library_for_process(const std::string& blank, const std::vector<Process>& flavours,
                                const ModelSource& source, const ParamCard& card, LibraryOptions options);
/// The same for a MadEvent folder.
std::string library_for_folder(const std::string& blank, bool takes_igraph);

}  // namespace kaon::detail::madgraph
