// The server's use of the history database. It is read only on threads of this class.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "core/tally.h"
#include "core/thread_pool.h"
#include "http/exchange.h"
#include "server/hub.h"
#include "store/snapshot.h"

namespace ldv::server {

// Safe to use from any thread.
class Past {
 public:
  using Result = std::shared_ptr<std::future<http::ServerResponse>>;
  using Query = std::function<http::ServerResponse(store::Snapshot&)>;

  // `path` is empty if there is no history.
  explicit Past(std::string path) : path_(std::move(path)) {}
  ~Past() { stopping_ = true; }

  bool exists() const { return !path_.empty(); }
  // The future throws what the query throws. If the file is at fault, or the query takes too long,
  // that is an http::Refusal, which this throws too if there is no history or too much waits.
  Result ask(Query query);
  // What was stored between these times. It waits for that, but not for long. A failure is a
  // warning.
  Hub::Memory remember(Time since, Time until, Tally& tally);

 private:
  template <typename Work>
  auto start(Work work);

  const std::string path_;
  std::atomic<bool> stopping_ = false;
  // One is left for quick queries while another is slow.
  ThreadPool threads_{2};
};

}  // namespace ldv::server
