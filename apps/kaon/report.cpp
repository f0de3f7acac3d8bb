#include "report.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace kaon::cli {

using Json = nlohmann::ordered_json;

Report::Report() : json_(std::make_unique<Json>(Json::object())) {}
Report::~Report() = default;

void Report::store(const std::string& path, const std::variant<bool, std::int64_t, double, std::string>& value) {
  std::visit([&](const auto& plain) { (*json_)[Json::json_pointer('/' + path)] = plain; }, value);
}

void Report::print(bool as_json) const {
  fmt::print("{}", as_json ? json_->dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : summary_);
  std::fflush(stdout);
  for (const std::string& warning : warnings_) fmt::print(stderr, "kaon: {}\n", warning);
}

}  // namespace kaon::cli
