// In a GPU build this must not compile; tests/CMakeLists.txt checks that, and why.

#include "kaon/sparse/vector.hpp"

kaon::Vector wrap(const kaon::Partition& rows, const kaon::HostView<double>& values) { return {rows, values}; }
