#pragma once

namespace kaon::events {

constexpr double square(double value) { return value * value; }

}  // namespace kaon::events
