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

find_package(Kokkos QUIET)
if(NOT TARGET Kokkos::kokkos)
  message(FATAL_ERROR "No usable Kokkos was found. ${advice}")
endif()
if(NOT KAON_KOKKOS_DEVICE IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "KAON_BACKEND is ${KAON_BACKEND}, but the Kokkos in ${Kokkos_DIR} has only \
${Kokkos_DEVICES}. Choose one of those with -DKAON_BACKEND, or: ${advice}")
endif()

find_package(KokkosKernels QUIET)
if(NOT TARGET Kokkos::kokkoskernels)
  message(FATAL_ERROR "No usable Kokkos Kernels was found beside the Kokkos in ${Kokkos_DIR}. ${advice}")
endif()
message(STATUS "Kaon: ${KAON_BACKEND} back end, Kokkos ${Kokkos_VERSION} in ${Kokkos_DIR}")
