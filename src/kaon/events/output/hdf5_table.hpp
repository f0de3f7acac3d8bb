#pragma once

// Tables of numbers in an HDF5 file. A table's column names are in an attribute that is named like the table.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kaon::detail::events {

/// Whether this build has the library. Without it, all below throws Error.
bool has_hdf5();

/// One of the library's identifiers, which is closed with its last copy.
using Hdf5Handle = std::shared_ptr<const std::int64_t>;

/// Copies are handles. All members throw Error if the file cannot be written.
class Hdf5File {
 public:
  /// Messages call it `name`.
  Hdf5File(const std::string& path, std::string name);

  void add_list(const std::string& list, const std::vector<double>& values, const std::vector<std::string>& names,
                bool is_whole = false);
  void flush();

 private:
  friend class Hdf5Table;

  /// Throws for the negative result by which the library fails.
  std::int64_t checked(std::int64_t result) const;
  Hdf5Handle owned(std::int64_t identifier) const;
  void add_names(const Hdf5Handle& dataset, const std::string& attribute, const std::vector<std::string>& names) const;

  std::string name_;
  Hdf5Handle file_;
};

class Hdf5Table {
 public:
  Hdf5Table(Hdf5File file, const std::string& name, const std::vector<std::string>& columns);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// Whole rows.
  void append(std::span<const double> numbers);
  /// Those from `first` on.
  void scale_columns(std::size_t first, double factor);

 private:
  /// The space of some rows in the file, and in memory.
  std::pair<Hdf5Handle, Hdf5Handle> spaces(std::size_t first, std::size_t count) const;

  Hdf5File file_;
  Hdf5Handle dataset_;
  std::size_t rows_ = 0;
  std::size_t columns_;
};

}  // namespace kaon::detail::events
