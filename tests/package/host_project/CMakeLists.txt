# A project that builds Kaon from source: from the git repository KAON_URL, or else from the folder KAON_FOLDER.
cmake_minimum_required(VERSION 3.22)
project(Host LANGUAGES CXX)

if(KAON_URL)
  include(FetchContent)
  FetchContent_Declare(Kaon GIT_REPOSITORY ${KAON_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Kaon)
else()
  add_subdirectory(${KAON_FOLDER} kaon)
endif()

add_executable(host ../../../apps/examples/own_matrix.cpp)
target_link_libraries(host PRIVATE Kaon::kaon)
