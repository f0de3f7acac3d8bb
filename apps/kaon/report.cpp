#include "report.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "kaon/core/error.hpp"

namespace kaon::detail::cli {

using Json = nlohmann::ordered_json;

Report::Report(bool is_root) : is_root_(is_root), json_(std::make_unique<Json>(Json::object())) {}
Report::~Report() = default;

void Report::store(const std::string& path, const std::variant<bool, std::int64_t, double, std::string>& value) {
  std::visit([&](const auto& plain) { (*json_)[Json::json_pointer('/' + path)] = plain; }, value);
}

void Report::set_list(const std::string& path) { (*json_)[Json::json_pointer('/' + path)] = Json::array(); }

void Report::set_object(const std::string& path) { (*json_)[Json::json_pointer('/' + path)] = Json::object(); }

void Report::print_warnings() {
  for (; is_root_ && printed_warnings_ < warnings_.size(); ++printed_warnings_) {
    fmt::print(stderr, "kaon: {}\n", warnings_[printed_warnings_]);
  }
}

std::string Report::json() const {
  Json whole = *json_;
  whole["warnings"] = warnings_;
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void Report::print(bool as_json, std::FILE* stream) {
  if (!is_root_) return;
  const std::string text = as_json ? json() : summary_;
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    fail("cannot write to standard {}: {}", stream == stdout ? "output" : "error", std::strerror(errno));
  }
  print_warnings();
}

}  // namespace kaon::detail::cli
