#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace kaon::detail::cli {

/// What a command has to say, both as lines for a person and as JSON.
class Report {
 public:
  /// Every rank fills a report, and only the root's prints.
  explicit Report(bool is_root);
  ~Report();

  /// `path` is a JSON pointer without its first slash: "rows", "seconds/read" or "profile/0/label".
  template <class T>
  void set(const std::string& path, const T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) {
      store(path, value);
    } else if constexpr (std::is_integral_v<T>) {
      store(path, static_cast<std::int64_t>(value));
    } else {
      store(path, std::string(value));
    }
  }

  /// Makes `path` an empty list or object, so that it is there even if nothing is set below it.
  void set_list(const std::string& path);
  void set_object(const std::string& path);

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    summary_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  /// A sentence for standard error, and for JSON's list `warnings`.
  void warn(std::string text) { warnings_.push_back(std::move(text)); }
  /// Prints the warnings so far, which would be of no use at the end of a long run.
  void print_warnings();

  /// With the warnings.
  std::string json() const;
  const std::string& summary() const { return summary_; }

  void print(bool as_json, std::FILE* stream);

 private:
  void store(const std::string& path, const std::variant<bool, std::int64_t, double, std::string>& value);

  bool is_root_;
  std::unique_ptr<nlohmann::ordered_json> json_;
  std::string summary_;
  std::vector<std::string> warnings_;
  std::size_t printed_warnings_ = 0;
};

}  // namespace kaon::detail::cli
