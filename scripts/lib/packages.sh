# shellcheck shell=bash
# Installs missing system packages on Debian and Ubuntu, and names them on other systems.

list_packages_for_other_systems() {
  cat >&2 <<'TEXT'
This system has no apt, so nothing is installed for you. Kaon needs a C++20 compiler, CMake 3.22, Ninja, MPI,
Kokkos, Kokkos Kernels, CLI11, Eigen, fmt, ISA-L, libarchive, nlohmann/json, PT-Scotch, pugixml, Random123, toml++,
utfcpp, yaml-cpp, zlib, GoogleTest and Python 3. With MUMPS and OpenBLAS, its direct solver is many times faster.
With HDF5, it writes events as LHEH5 too:
  Fedora: dnf install gcc-c++ cmake ninja-build openmpi-devel cli11-devel fmt-devel json-devel eigen3-devel \
            ptscotch-openmpi-devel pugixml-devel Random123-devel tomlplusplus-devel utf8cpp-devel yaml-cpp-devel \
            isa-l-devel libarchive-devel zlib-devel gtest-devel MUMPS-openmpi-devel openblas-devel hdf5-devel
  Spack:  spack install cmake ninja openmpi kokkos+openmp kokkos-kernels cli11 fmt nlohmann-json eigen isa-l \
            libarchive scotch pugixml random123 tomlplusplus utf8cpp yaml-cpp zlib googletest hdf5 mumps ^openblas
Set CMAKE_PREFIX_PATH to whatever is installed outside the usual places.
TEXT
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    list_packages_for_other_systems
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  # One unreachable third-party repository fails the update without affecting these packages.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
