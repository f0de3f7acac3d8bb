# The sources are compiled once, into two internal archives. Users link kaon, the shared library made of both. The
# program and the library for MadGraph link the archives, so that each is one file that can be copied anywhere.

kaon_find_vector_unit(${KAON_KOKKOS_DEVICE})
configure_file(core/config.hpp.in ${PROJECT_BINARY_DIR}/include/kaon/core/config.hpp)
include(${PROJECT_SOURCE_DIR}/cmake/ProjectFiles.cmake)
kaon_embed_project_files(${CMAKE_CURRENT_BINARY_DIR}/project_files.cpp)

# What code needs in order to include Kaon's headers: those without kernels, and all of them.
function(kaon_offer_host_headers target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC MPI::MPI_CXX fmt::fmt)
endfunction()

function(kaon_offer_headers target)
  kaon_offer_host_headers(${target})
  target_link_libraries(${target} PUBLIC Kokkos::kokkos Kokkos::kokkoskernels)
  if(KAON_BACKEND STREQUAL cuda)
    # Under nvcc, fmt 9 turns constexpr off but still calls it.
    target_compile_definitions(${target} PUBLIC FMT_USE_CONSTEXPR=1 FMT_CONSTEVAL=)
  endif()
  # Its headers hold arithmetic that needs IEEE rules in a user's code too.
  kaon_ieee_flags(${target} PUBLIC ${KAON_KOKKOS_DEVICE})
  # A user's kernels work on the library's packs, and would be several times slower without its vector instructions.
  foreach(flag IN LISTS KAON_VECTOR_FLAGS)
    target_compile_options(${target} INTERFACE $<$<COMPILE_LANGUAGE:CXX>:${flag}>)
  endforeach()
endfunction()

# Code without kernels stays away from Kokkos, which keeps it quick to compile and out of a GPU compiler's hands.
add_library(kaon_host STATIC ${CMAKE_CURRENT_BINARY_DIR}/project_files.cpp)
kaon_offer_host_headers(kaon_host)
target_link_libraries(kaon_host PRIVATE Threads::Threads ZLIB::ZLIB)
kaon_compile_flags(kaon_host)
# Nothing calls this, since it must run before main.
set(keep_processor_check LINKER:--undefined=kaon_check_processor)
target_link_options(kaon_host INTERFACE ${keep_processor_check})

add_library(kaon_kernels STATIC)
kaon_offer_headers(kaon_kernels)
target_include_directories(kaon_kernels SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(kaon_kernels PUBLIC kaon_host)
if(KAON_BACKEND STREQUAL cuda AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
  # The amplitude interpreter's switch should be one jump, not a search. Kokkos's nvcc_wrapper does not know the flag.
  get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  set_property(TARGET kaon_kernels PROPERTY RULE_LAUNCH_COMPILE
    "env NVCC_APPEND_FLAGS=--jump-table-density=0 ${launcher}")
endif()
kaon_compile_flags(kaon_kernels)

# Adds host code that uses Eigen, each file as a translation unit of its own.
function(kaon_eigen_sources)
  target_sources(kaon_host PRIVATE ${ARGN})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC doubts the deliberately undefined registers in its own AVX-512 intrinsics, once Eigen's code is inlined.
    set_source_files_properties(${ARGN} TARGET_DIRECTORY kaon_host
      PROPERTIES COMPILE_OPTIONS "-Wno-maybe-uninitialized;-Wno-uninitialized")
  endif()
endfunction()

foreach(part core sparse solve pde amplitude events bindings)
  add_subdirectory(${part})
endforeach()

set(objects $<TARGET_OBJECTS:kaon_host> $<TARGET_OBJECTS:kaon_kernels>)
if(KAON_IS_SHARED)
  add_library(kaon SHARED ${objects})
  # As the package's version file says, only the same minor version is compatible.
  set_target_properties(kaon PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
else()
  add_library(kaon STATIC ${objects})
  target_link_options(kaon INTERFACE ${keep_processor_check})
endif()
set_target_properties(kaon PROPERTIES LINKER_LANGUAGE CXX)
kaon_offer_headers(kaon)
get_target_property(private_libraries kaon_host LINK_LIBRARIES)
target_link_libraries(kaon PRIVATE ${private_libraries})
add_library(Kaon::kaon ALIAS kaon)
