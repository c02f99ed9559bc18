// Takes HTTP POST requests, on connections that someone else has accepted.
#pragma once

#include <libsoup/soup.h>

#include <string>
#include <string_view>

#include "intake/gio_handles.h"
#include "intake/port.h"

namespace ldv::intake {

// It works in the thread-default main context, which must be the same for every call.
class PostServer {
 public:
  struct Answer {
    unsigned status;
    std::string json;
  };

  PostServer(Recipient& recipient, Tally& tally);
  PostServer(const PostServer&) = delete;
  PostServer& operator=(const PostServer&) = delete;
  ~PostServer();

  void adopt(GSocket* socket);

 private:
  Answer answer(SoupServerMessage* message);
  Answer refuse(unsigned status, const std::string& reason);

  Recipient& recipient_;
  Tally& tally_;
  Handle<SoupServer> server_;
};

}  // namespace ldv::intake
