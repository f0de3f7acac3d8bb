# Finds Kokkos and Kokkos Kernels, and checks that they were built for KAON_BACKEND.

set(KAON_BACKENDS openmp serial cuda hip sycl)
set_property(CACHE KAON_BACKEND PROPERTY STRINGS ${KAON_BACKENDS})
if(NOT KAON_BACKEND IN_LIST KAON_BACKENDS)
  list(JOIN KAON_BACKENDS ", " choices)
  message(FATAL_ERROR "KAON_BACKEND is '${KAON_BACKEND}'; choose one of ${choices}.")
endif()
string(TOUPPER ${KAON_BACKEND} KAON_KOKKOS_DEVICE)

set(advice "Build Kokkos with -DKokkos_ENABLE_${KAON_KOKKOS_DEVICE}=ON and Kokkos Kernels against it, then \
configure a fresh build folder with -DCMAKE_PREFIX_PATH=<their installation>. \
For openmp and serial, scripts/build does all this when it finds no usable Kokkos.")

# The Kokkos that scripts/build has made is known to suit. So it comes after one that the user names, but before any in
# the system's folders, such as a GPU's in /opt. pip, and a project that includes Kaon, can thus use it too.
if(NOT "$ENV{KAON_CACHE}" STREQUAL "")
  set(cached_kokkos $ENV{KAON_CACHE}/kokkos-${KAON_BACKEND})
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cached_kokkos $ENV{XDG_CACHE_HOME}/kaon/kokkos-${KAON_BACKEND})
else()
  set(cached_kokkos $ENV{HOME}/.cache/kaon/kokkos-${KAON_BACKEND})
endif()
if(NOT EXISTS ${cached_kokkos}/complete)
  set(cached_kokkos "")
endif()

# A project that includes Kaon may have its own already.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos QUIET CONFIG HINTS ${cached_kokkos})
endif()
if(NOT TARGET Kokkos::kokkos)
  message(FATAL_ERROR "No usable Kokkos was found. ${advice}")
endif()
if(NOT KAON_KOKKOS_DEVICE IN_LIST Kokkos_DEVICES AND NOT Kokkos_ENABLE_${KAON_KOKKOS_DEVICE})
  message(FATAL_ERROR "KAON_BACKEND is ${KAON_BACKEND}, but the Kokkos in ${Kokkos_DIR} has only \
${Kokkos_DEVICES}. Choose one of those with -DKAON_BACKEND, or: ${advice}")
endif()
# A CPU back end cannot use a Kokkos that has a GPU's as well. That one sends every source through the GPU's compiler,
# and starts a GPU in every program.
foreach(gpu CUDA HIP SYCL)
  if(KAON_BACKEND MATCHES "openmp|serial" AND (gpu IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_${gpu}))
    string(TOLOWER ${gpu} gpu_backend)
    message(FATAL_ERROR "KAON_BACKEND is ${KAON_BACKEND}, but the Kokkos in ${Kokkos_DIR} is built for a GPU. Choose \
-DKAON_BACKEND=${gpu_backend}, or use a Kokkos without ${gpu}: ${advice}")
  endif()
endforeach()

if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels QUIET CONFIG HINTS ${Kokkos_DIR}/../../..)
endif()
if(NOT TARGET Kokkos::kokkoskernels)
  message(FATAL_ERROR "No usable Kokkos Kernels was found beside the Kokkos in ${Kokkos_DIR}. ${advice}")
endif()
message(STATUS "Kaon: ${KAON_BACKEND} back end, Kokkos ${Kokkos_VERSION} in ${Kokkos_DIR}")

# Kokkos's own default is a static library that cannot go into a shared one.
get_target_property(kokkos_is_imported Kokkos::kokkoscore IMPORTED)
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(kokkos_type STREQUAL SHARED_LIBRARY)
  set(KAON_KOKKOS_IS_SHAREABLE TRUE)
elseif(kokkos_is_imported)
  include(CheckLinkerFlag)
  get_target_property(kokkos_core Kokkos::kokkoscore LOCATION)
  check_linker_flag(CXX "-shared;-Wl,--whole-archive;${kokkos_core};-Wl,--no-whole-archive" KAON_KOKKOS_IS_SHAREABLE)
else()
  get_target_property(KAON_KOKKOS_IS_SHAREABLE Kokkos::kokkoscore POSITION_INDEPENDENT_CODE)
endif()
if(NOT KAON_KOKKOS_IS_SHAREABLE)
  message(STATUS "Kaon: Kokkos lacks CMAKE_POSITION_INDEPENDENT_CODE, so libkaon is static and kaon library is left out")
endif()

# nvcc_wrapper puts archives before shared libraries when it links. A program would so get a second copy of a static
# Kokkos beside that in libkaon, and destroy Kokkos's globals twice.
set(KAON_IS_SHARED ${KAON_KOKKOS_IS_SHAREABLE})
if(KAON_IS_SHARED AND KAON_BACKEND STREQUAL cuda AND NOT kokkos_type STREQUAL SHARED_LIBRARY)
  set(KAON_IS_SHARED FALSE)
  message(STATUS "Kaon: Kokkos for CUDA lacks BUILD_SHARED_LIBS, so libkaon is static")
endif()
