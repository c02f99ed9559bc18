// Takes readings from HTTP POST requests, on connections that someone else has accepted.
#pragma once

#include <libsoup/soup.h>

#include <string>
#include <string_view>

#include "format/parse_options.h"
#include "intake/gio_handles.h"
#include "view/readings.h"
#include "view/tally.h"

namespace ldv::intake {

// It works in the thread-default main context, which must be the same for every call.
class PostServer {
 public:
  struct Answer {
    unsigned status;
    std::string json;
  };

  PostServer(format::ParseOptions options, Tally& tally, ReadingsBuilder& readings);
  PostServer(const PostServer&) = delete;
  PostServer& operator=(const PostServer&) = delete;
  ~PostServer();

  void adopt(GSocket* socket);

 private:
  Answer answer(SoupServerMessage* message);
  Answer read_body(std::string_view body);
  Answer refuse(unsigned status, const std::string& reason);

  format::ParseOptions options_;
  Tally& tally_;
  ReadingsBuilder& readings_;
  Handle<SoupServer> server_;
};

}  // namespace ldv::intake
