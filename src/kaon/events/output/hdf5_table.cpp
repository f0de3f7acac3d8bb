#include "kaon/events/output/hdf5_table.hpp"

#include "kaon/core/error.hpp"

#ifdef KAON_HDF5
#include <hdf5.h>
#endif

namespace kaon::detail::events {

#ifdef KAON_HDF5

namespace {
constexpr hsize_t rows_in_chunk = 4096;
}

bool has_hdf5() { return true; }

std::int64_t Hdf5File::checked(std::int64_t result) const {
  if (result < 0) fail("cannot write {}: HDF5 failed, perhaps for want of room", name_);
  return result;
}

Hdf5Handle Hdf5File::owned(std::int64_t identifier) const {
  return {new std::int64_t(checked(identifier)), [](const std::int64_t* own) { H5Idec_ref(*own), delete own; }};
}

Hdf5File::Hdf5File(const std::string& path, std::string name) : name_(std::move(name)) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  file_ = owned(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
}

void Hdf5File::add_names(const Hdf5Handle& dataset, const std::string& attribute,
                         const std::vector<std::string>& names) const {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  const hsize_t count = names.size();
  const Hdf5Handle type = owned(H5Tcopy(H5T_C_S1)), space = owned(H5Screate_simple(1, &count, nullptr));
  checked(H5Tset_size(*type, H5T_VARIABLE));
  checked(H5Tset_cset(*type, H5T_CSET_UTF8));
  checked(H5Awrite(*owned(H5Acreate2(*dataset, attribute.c_str(), *type, *space, H5P_DEFAULT, H5P_DEFAULT)), *type,
                   static_cast<const void*>(pointers.data())));
}

void Hdf5File::add_list(const std::string& list, const std::vector<double>& values,
                        const std::vector<std::string>& names, bool is_whole) {
  const hsize_t count = values.size();
  const Hdf5Handle dataset =
      owned(H5Dcreate2(*file_, list.c_str(), is_whole ? H5T_NATIVE_INT : H5T_NATIVE_DOUBLE,
                       *owned(H5Screate_simple(1, &count, nullptr)), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  if (!names.empty()) add_names(dataset, list, names);
}

void Hdf5File::flush() { checked(H5Fflush(*file_, H5F_SCOPE_LOCAL)); }

Hdf5Table::Hdf5Table(Hdf5File file, const std::string& name, const std::vector<std::string>& columns)
    : file_(std::move(file)), columns_(columns.size()) {
  const hsize_t empty[] = {0, columns_}, most[] = {H5S_UNLIMITED, columns_}, chunk[] = {rows_in_chunk, columns_};
  const Hdf5Handle layout = file_.owned(H5Pcreate(H5P_DATASET_CREATE));
  file_.checked(H5Pset_chunk(*layout, 2, chunk));
  dataset_ = file_.owned(H5Dcreate2(*file_.file_, name.c_str(), H5T_NATIVE_DOUBLE,
                                    *file_.owned(H5Screate_simple(2, empty, most)), H5P_DEFAULT, *layout, H5P_DEFAULT));
  file_.add_names(dataset_, name, columns);
}

std::pair<Hdf5Handle, Hdf5Handle> Hdf5Table::spaces(std::size_t first, std::size_t count) const {
  const hsize_t start[] = {first, 0}, size[] = {count, columns_};
  const Hdf5Handle in_file = file_.owned(H5Dget_space(*dataset_));
  file_.checked(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start, nullptr, size, nullptr));
  return {in_file, file_.owned(H5Screate_simple(2, size, nullptr))};
}

void Hdf5Table::append(std::span<const double> numbers) {
  const std::size_t count = numbers.size() / columns_;
  if (count == 0) return;
  const hsize_t size[] = {rows_ + count, columns_};
  file_.checked(H5Dset_extent(*dataset_, size));
  const auto [in_file, in_memory] = spaces(rows_, count);
  file_.checked(H5Dwrite(*dataset_, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, numbers.data()));
  rows_ += count;
}

void Hdf5Table::scale_columns(std::size_t first, double factor) {
  for (std::size_t row = 0; row < rows_; row += rows_in_chunk) {
    std::vector<double> numbers(std::min<std::size_t>(rows_in_chunk, rows_ - row) * columns_);
    const auto [in_file, in_memory] = spaces(row, numbers.size() / columns_);
    file_.checked(H5Dread(*dataset_, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, numbers.data()));
    for (std::size_t place = 0; place < numbers.size(); ++place)
      numbers[place] *= place % columns_ >= first ? factor : 1;
    file_.checked(H5Dwrite(*dataset_, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, numbers.data()));
  }
}

#else

// No file can be made, so nothing reaches the other members.
bool has_hdf5() { return false; }
Hdf5File::Hdf5File(const std::string&, std::string name) { fail("this build of Kaon lacks HDF5 for {}", name); }
void Hdf5File::add_list(const std::string&, const std::vector<double>&, const std::vector<std::string>&, bool) {}
void Hdf5File::flush() {}
Hdf5Table::Hdf5Table(Hdf5File file, const std::string&, const std::vector<std::string>&)
    : file_(std::move(file)), columns_(0) {}
void Hdf5Table::append(std::span<const double>) {}
void Hdf5Table::scale_columns(std::size_t, double) {}

#endif

}  // namespace kaon::detail::events
