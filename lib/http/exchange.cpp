#include "http/exchange.h"

#include <algorithm>

#include "format/json/json_writer.h"
#include "format/record.h"
#include "http/url.h"

namespace ldv::http {
namespace {

std::string decode(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decode(spaced);
}

}  // namespace

Query::Query(std::string_view text) {
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find('&'));
    text.remove_prefix(std::min(text.size(), pair.size() + 1));
    const std::string_view name = pair.substr(0, pair.find('='));
    const std::string_view value = pair.substr(std::min(pair.size(), name.size() + 1));
    if (!pair.empty()) parameters_.emplace_back(decode(name), decode(value));
  }
}

std::vector<std::string> Query::take_all(std::string_view name) {
  known_.append(known_.empty() ? "" : ", ").append(name);
  std::vector<std::string> values;
  for (auto& [key, value] : parameters_) {
    if (key == name) values.push_back(std::move(value));
  }
  std::erase_if(parameters_, [&](const auto& parameter) { return parameter.first == name; });
  return values;
}

std::string Query::take(std::string_view name, std::string_view otherwise) {
  const std::vector<std::string> values = take_all(name);
  if (values.size() > 1) refuse(std::string(name) + " is given more than once.");
  return values.empty() || values[0].empty() ? std::string(otherwise) : values[0];
}

std::optional<double> Query::take_amount(std::string_view name) {
  const std::string text = take(name);
  if (text.empty()) return std::nullopt;
  const std::optional<double> number = parse_number(text);
  if (number && *number >= 0) return number;
  refuse(std::string(name) + " is " + format::excerpt(text) + ", which is not a number from 0 up.");
}

void Query::finish() const {
  if (parameters_.empty()) return;
  refuse("there is no parameter " + format::excerpt(parameters_[0].first) + " here; there are " +
         known_ + ".");
}

ServerResponse error_response(Code code, std::string_view message) {
  return {.code = code, .body = format::Json::object().add("error", message).line()};
}

ServerResponse wrong_method(const std::string& allowed) {
  ServerResponse response =
      error_response(kMethodNotAllowed, "this address takes " + allowed + '.');
  response.headers.emplace_back("Allow", allowed);
  return response;
}

}  // namespace ldv::http
