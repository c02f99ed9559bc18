// The notifications of a view, made once for all the clients that want the same ones.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "http/exchange.h"
#include "server/views.h"
#include "view/notifier.h"

namespace ldv::server {

class Subscription;

class Broadcast {
 public:
  Broadcast(std::shared_ptr<View> view, const Tolerance& tolerance);

  void process(const ViewBatch& batch) { notifier_.process(batch); }
  // Gives the subscribers all that has changed since the last call, as one notification.
  void flush();

 private:
  friend class Subscription;
  using Rows = std::shared_ptr<const std::vector<Row>>;

  const Rows& rows();

  std::shared_ptr<View> view_;
  Notifier notifier_;
  std::vector<Subscription*> subscribers_;
  Rows rows_;  // What the subscribers have been told, if that has been asked since it changed.
};

// One client's server-sent events. There is never more than one notification waiting: a client that
// has not taken it misses the next ones, and is then sent the difference to the current state.
class Subscription : public http::EventSource {
 public:
  // Starts with the whole state.
  Subscription(const std::shared_ptr<View>& view, double delta, const std::string& attributes);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() override;

  void collect() override { broadcast_->flush(); }
  void keep_alive() override;
  std::string_view unsent() const override { return std::string_view(output_).substr(written_); }
  void mark_sent(std::size_t bytes) override;
  bool has_ended() const override { return !broadcast_->view_->failure().empty(); }

 private:
  friend class Broadcast;
  struct Event;

  void add(const Event& event);
  void catch_up(const std::vector<Row>& had);

  std::shared_ptr<Broadcast> broadcast_;
  std::string output_;
  std::size_t written_ = 0;
  std::uint64_t seq_ = 0;
  Broadcast::Rows left_at_;  // What the client will have after `output_`, if it has fallen behind.
};

}  // namespace ldv::server
