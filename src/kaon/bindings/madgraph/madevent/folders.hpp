#pragma once

// What Kaon reads of the folder that MadGraph's command `output` writes for MadEvent.

#include <filesystem>

#include "kaon/amplitude/model/model_source.hpp"
#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_text.hpp"
#include "kaon/bindings/madgraph/madevent/matrix_file.hpp"

namespace kaon::detail::madgraph {

std::string text_of_file(const std::filesystem::path& path);

/// The whole folder, with Cards and SubProcesses.
struct ProcessFolder {
  /// Throws Error if it is none, or if MadGraph was set up in a way that Kaon cannot follow.
  explicit ProcessFolder(std::filesystem::path root);

  std::filesystem::path root;
  /// The copy of the model that the folder has, unless that cannot serve.
  ModelOptions model;
  TChannelWidths t_channel_widths = TChannelWidths::zero;

  std::vector<std::filesystem::path> subprocesses() const;
  /// One of the folder Cards, with the seven digits that MadEvent compiles into its Fortran.
  ParamCard card(const std::string& name) const;
};

/// A folder SubProcesses/P*. It has a matrix element for each of a group of processes, which share their channels.
class SubprocessFolder {
 public:
  /// A gridpack may lose its Fortran files, so a folder that uses Kaon has copies of their heads.
  enum class Source { fortran, copies };

  static bool is_at(const std::filesystem::path& path) { return exists(path / "config_subproc_map.inc"); }
  static std::string name_of_copy(const std::string& suffix) { return "kaon_matrix" + suffix + ".txt"; }

  /// Throws Error if it has no matrix element, or its tables are malformed.
  SubprocessFolder(std::filesystem::path path, Source source);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<MatrixFile>& matrices() const { return matrices_; }

  /// Whether one of the matrix element's processes has these particles, in this order.
  bool is_for(const MatrixFile& matrix, const Process& process) const;
  /// Throws Error unless it is_for() the process, and Kaon can give the same values.
  CallerNumbering numbering(const MatrixFile& matrix, const Process& process) const;

 private:
  Channel channel_at(int configuration, const MatrixFile& matrix, const Process& process) const;

  std::filesystem::path path_;
  std::vector<MatrixFile> matrices_;
  FortranData tables_;
};

}  // namespace kaon::detail::madgraph
