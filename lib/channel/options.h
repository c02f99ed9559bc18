// Reads what follows WITH.
#pragma once

#include <string>
#include <string_view>

#include "channel/definitions.h"

namespace ldv::channel {

struct Endpoint {
  std::string host;
  int port = 0;

  std::string text() const;
};

// "127.0.0.1:8081", "[::1]:8081", or a port of loopback. Throws an error that names `option`.
Endpoint read_endpoint(std::string_view option, std::string_view text);

// Its errors name the option.
class OptionReader {
 public:
  explicit OptionReader(Options options) : options_(std::move(options)) {}

  std::string take(std::string_view name, std::string_view otherwise = {});
  std::string require(std::string_view name, std::string_view example);
  double take_positive(std::string_view name, double otherwise);
  // The items of a list with commas.
  std::vector<std::string> take_list(std::string_view name);
  // Throws if one is left, and names those that were asked for.
  void finish() const;

 private:
  Options options_;
  std::string known_;
};

[[noreturn]] void refuse_option(std::string_view name, std::string_view value,
                                std::string_view why);

}  // namespace ldv::channel
