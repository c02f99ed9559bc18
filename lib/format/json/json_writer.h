// JSON objects and arrays, built member by member. The encoders of readings and notifications,
// which write millions a second, append the pieces of json_text.h instead.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "format/json/json_text.h"

namespace ldv::format {

// A value is anything that makes a Value, a whole number, or another Json.
class Json {
 public:
  static Json object() { return Json("{}"); }
  static Json array() { return Json("[]"); }
  // `text` is JSON already.
  explicit Json(std::string text) : text_(std::move(text)) {}

  // To an object.
  template <typename T>
  Json& add(std::string_view name, const T& value) {
    reopen();
    append_json_string(text_, name);
    text_ += ':';
    return close(value, '}');
  }

  // To an array.
  template <typename T>
  Json& add(const T& value) {
    reopen();
    return close(value, ']');
  }

  const std::string& text() const { return text_; }
  std::string line() const { return text_ + '\n'; }

 private:
  void reopen() {
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
  }

  template <typename T>
  Json& close(const T& value, char bracket) {
    if constexpr (std::same_as<T, Json>) {
      text_ += value.text_;
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      text_ += std::to_string(value);
    } else {
      append_json_value(text_, value);
    }
    text_ += bracket;
    return *this;
  }

  std::string text_;
};

}  // namespace ldv::format
