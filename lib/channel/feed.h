// Puts the JSON records that clients send to a feed into its dataset.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "channel/options.h"
#include "channel/reporter.h"
#include "http/port.h"
#include "store/records.h"

namespace ldv::channel {

// A POST is answered, and a connection that its client has ended is closed, only once their records
// are committed. While the database cannot be written, clients are refused or held back.
class FeedServer : http::Recipient {
 public:
  FeedServer(const std::string& path, const Feed& feed, const Endpoint& endpoint,
             Reporter& reporter);

  int port() const { return port_.number(); }
  void serve(const std::stop_token& stop);

 private:
  class Client;
  struct Haul {
    std::vector<store::Row> rows;
    std::int64_t refused = 0;
    std::string first_refusal;
  };

  std::unique_ptr<Stream> open_stream() override;
  std::string take_post(std::string_view body) override;
  void commit(Haul& haul);
  bool commit_streamed();

  store::Database database_;
  std::int64_t id_;
  std::string encoding_;
  store::Dataset dataset_;
  store::Layout layout_;
  store::RowWriter writer_;
  Reporter& reporter_;
  Tally tally_;
  Haul streamed_;
  std::stop_token stop_;
  http::Port port_;
};

}  // namespace ldv::channel
