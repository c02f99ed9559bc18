#include "channel/feed_settings.h"

#include "format/text_decoder.h"
#include "store/names.h"

namespace ldv::channel {

FeedSettings read_feed_settings(const Options& options) {
  OptionReader reader(options);
  const auto choose = [](const char* name, const std::string& value,
                         std::initializer_list<std::string_view> choices) {
    std::string listed;
    for (const std::string_view choice : choices) {
      if (store::same_name(choice, value)) return choice;
      listed.append(listed.empty() ? "" : " or ").append(choice);
    }
    refuse_option(name, value, "Write " + listed + ".");
  };
  const bool by_socket = choose("adapter-name", reader.require("adapter-name", "socket_adapter"),
                                {"socket_adapter", "http_adapter"}) == "socket_adapter";
  choose("address-type", reader.take("address-type", "IP"), {"IP"});
  choose("format", reader.take("format", "JSON"), {"JSON", "ADM"});

  FeedSettings settings{.type = reader.take("type-name"), .encoding = reader.take("encoding")};
  format::check_encoding(settings.encoding);
  for (const char* name : {"sockets", "addresses"}) {
    for (const std::string& text : reader.take_list(name)) {
      settings.endpoints.push_back(read_endpoint(name, text));
    }
  }
  reader.finish();
  if (settings.endpoints.empty())
    reader.require(by_socket ? "sockets" : "addresses", "127.0.0.1:10001");
  return settings;
}

}  // namespace ldv::channel
