// Takes HTTP POST requests, on connections that someone else has accepted.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/http_reception.h"
#include "http/port.h"

namespace ldv::http {

// It works in the thread-default main context, which must be the same for every call.
class PostServer {
 public:
  PostServer(Recipient& recipient, Tally& tally);

  void adopt(GSocket* socket) { reception_.adopt(socket); }

 private:
  struct Answer {
    unsigned status;
    std::string json;
  };

  Answer answer(SoupServerMessage* message, std::optional<std::string_view> body);
  Answer refuse(unsigned status, const std::string& reason);

  Recipient& recipient_;
  Tally& tally_;
  HttpReception reception_;
};

}  // namespace ldv::http
