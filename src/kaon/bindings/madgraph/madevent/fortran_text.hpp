#pragma once

// As much of fixed-form Fortran as it takes to read the tables that MadGraph writes.

#include <array>
#include <map>
#include <string>
#include <vector>

namespace kaon::detail::madgraph {

/// Each with its continuation lines, in lower case and without blanks. Comments are left out.
std::vector<std::string> fortran_statements(std::string_view text);

/// The integer and logical arrays of DATA statements, such as `DATA (IFOREST(I,-1,2),I=1,2)/4,3/`.
class FortranData {
 public:
  using Subscripts = std::array<int, 4>;

  /// Takes the statements for the arrays in `names`. Throws Error for one that is malformed; `file` is for that.
  void read(const std::vector<std::string>& statements, const std::vector<std::string>& names, const std::string& file);

  /// Zero for an entry that no statement sets, and 1 for true.
  int operator()(const std::string& name, Subscripts subscripts = {}) const;

 private:
  bool read_statement(std::string_view statement, const std::string& name);

  std::map<std::string, std::map<Subscripts, int>> arrays_;
};

}  // namespace kaon::detail::madgraph
