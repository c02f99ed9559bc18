#include "channel/options.h"

#include <absl/strings/numbers.h>

#include "core/text.h"
#include "format/record.h"
#include "http/url.h"

namespace ldv::channel {

std::string Endpoint::text() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' +
         std::to_string(port);
}

Endpoint read_endpoint(std::string_view option, std::string_view text) {
  constexpr int kLastPort = 65'535;
  const std::size_t colon = text.rfind(':');
  Endpoint endpoint{colon == std::string_view::npos ? "127.0.0.1"
                                                    : std::string(text.substr(0, colon))};
  if (endpoint.host.starts_with('[') && endpoint.host.ends_with(']')) {
    endpoint.host = endpoint.host.substr(1, endpoint.host.size() - 2);
  }
  if (!absl::SimpleAtoi(std::string(text.substr(colon + 1)), &endpoint.port) || endpoint.port < 0 ||
      endpoint.port > kLastPort || endpoint.host.empty() ||
      endpoint.host.find_first_of("/ ") != std::string::npos) {
    refuse_option(option, text, "Write a host and a port, as in 127.0.0.1:10001.");
  }
  return endpoint;
}

std::string OptionReader::take(std::string_view name, std::string_view otherwise) {
  known_.append(known_.empty() ? "" : ", ").append(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return std::string(otherwise);
  return std::move(options_.extract(found).mapped());
}

std::string OptionReader::require(std::string_view name, std::string_view example) {
  std::string value = take(name);
  if (!value.empty()) return value;
  const std::string quoted = '"' + std::string(name) + '"';
  throw Error(Error::Kind::kSetting, "the option " + quoted + " is missing. Write WITH {" + quoted +
                                         ": \"" + std::string(example) + "\"}.");
}

double OptionReader::take_positive(std::string_view name, double otherwise) {
  constexpr double kLeast = 0.001;
  constexpr double kMost = 1e6;
  const std::string text = take(name);
  if (text.empty()) return otherwise;
  const std::optional<double> number = parse_number(text);
  if (!number || *number < kLeast || *number > kMost) {
    refuse_option(name, text, "Write a number from 0.001 to 1000000.");
  }
  return number.value_or(otherwise);
}

std::vector<std::string> OptionReader::take_list(std::string_view name) {
  return list_items(take(name));
}

void OptionReader::finish() const {
  if (options_.empty()) return;
  throw Error(Error::Kind::kSetting, "there is no option " +
                                         format::excerpt(options_.begin()->first) +
                                         " here; there are " + known_ + ".");
}

void refuse_option(std::string_view name, std::string_view value, std::string_view why) {
  throw Error(Error::Kind::kSetting, '"' + std::string(name) + "\" cannot be " +
                                         format::excerpt(http::redact(value)) + ". " +
                                         std::string(why));
}

}  // namespace ldv::channel
