#pragma once

#include <string_view>
#include <vector>

#include "kaon/sparse/complex.hpp"

namespace kaon::detail {

/// Where a C or Fortran program keeps the arrays that it passes. In a CPU build the two are the same.
enum class Memory { host, device };

/// The value is the number of doubles in a number.
enum class Scalar { real = 1, complex = 2 };

/// A rank's compressed rows in the caller's arrays; offsets and global columns count from `base`.
struct CallerRows {
  LocalIndex count = 0;
  const LocalIndex* offsets = nullptr;
  const GlobalIndex* columns = nullptr;
  const double* values = nullptr;
  int base = 0;
  Scalar scalar = Scalar::real;
};

/// Refuses a null pointer for an array that has entries.
void require_array(const void* items, GlobalIndex size, std::string_view plural);
void require_base(int base);

/// Reads, checks and writes a caller's arrays by kernels, so that those on the device never visit the host.
class CallerArrays {
 public:
  /// Waits for the kernels that may still be writing the caller's arrays on other streams.
  CallerArrays(Context& context, Memory memory);

  /// The caller's own array if kernels can reach it, and otherwise a copy.
  template <class T>
  DeviceView<const T> to_read(const T* items, GlobalIndex size, std::string_view plural) const {
    require_array(items, size, plural);
    if (is_reachable_) return DeviceView<const T>(items, size);
    const auto copy = allocate<DeviceView<T>>(label, size);
    copy_to_device(context_, copy, HostView<const T>(items, size));
    return copy;
  }
  /// The same without contents. What is written there reaches the caller with deliver().
  DeviceView<double> to_write(double* numbers, GlobalIndex size) const;
  /// Returns when the caller's array has the numbers.
  void deliver(const DeviceView<double>& written, double* numbers) const;

  /// A new array for each column of a table of finite numbers, such as the two parts of complex ones. The table's rows
  /// follow each other. The last two name it in messages.
  std::vector<DeviceView<double>> columns_of(const double* table, LocalIndex rows, int columns, std::string_view plural,
                                             std::string_view name) const;
  /// The way back.
  void deliver_columns(const std::vector<DeviceView<double>>& columns, double* table) const;

  /// A copy of the square matrix, of which each rank holds the next rows. Collective, unlike the other members.
  ComplexMatrix matrix_of(const CallerRows& rows) const;

 private:
  static constexpr const char* label = "kaon::c::array";

  Context& context_;
  bool is_reachable_;
};

/// The pattern with one part as its values, or two.
ComplexMatrix with_parts(const Matrix& pattern, const std::vector<DeviceView<double>>& parts);
ComplexVector with_parts(const Partition& rows, const std::vector<DeviceView<double>>& parts);

}  // namespace kaon::detail
