#include "camera/polling/survey.h"

#include <deque>
#include <map>

#include "core/blocking_queue.h"
#include "core/value.h"

namespace ldv::camera {
namespace {

constexpr std::size_t kPerServer = 8;
constexpr std::size_t kAtOnce = 64;

struct Server {
  std::deque<const Entry*> waiting;
  std::size_t running = 0;
  Time hold = 0;
};

struct Attempt {
  const Entry* entry;
  Server* server;
  std::optional<Frame::Content> content;
  Time hold = 0;
};

class Survey {
 public:
  explicit Survey(PollTools& tools) : tools_(tools) {}
  ~Survey() { tools_.stop(); }

  void add(const Entry& entry) {
    servers_[http::Url::parse(entry.location).server()].waiting.push_back(&entry);
  }

  Attempt next() {
    for (auto& [name, server] : servers_) {
      while (!server.waiting.empty() && server.running < kPerServer && running_ < kAtOnce)
        start(server);
    }
    auto done = done_.lock();
    done.wait([&] { return !done->empty(); });
    Attempt attempt = std::move(done->front());
    done->pop_front();
    --running_;
    --attempt.server->running;
    attempt.server->hold = std::max(attempt.server->hold, attempt.hold);
    return attempt;
  }

 private:
  void start(Server& server) {
    const auto attempt = std::make_shared<Attempt>(Attempt{server.waiting.front(), &server});
    server.waiting.pop_front();
    ++running_;
    ++server.running;
    if (server.hold > 0) {
      attempt->content =
          Fault{Fault::Status::kUnreachable, "not tried: its server asked for a pause of " +
                                                 to_text(to_seconds(server.hold)) + " s"};
      return finish(*attempt);
    }
    const auto on_frame = [attempt](Frame frame) {
      if (!attempt->content || std::holds_alternative<Fault>(frame.content))
        attempt->content = std::move(frame.content);
    };
    const auto on_done = [this, attempt](const Schedule::Result& result, const Trace& /*trace*/) {
      attempt->hold = result.hold_server;
      finish(*attempt);
    };
    Poll::start(tools_, {*attempt->entry, {}, {on_frame, on_done}});
  }

  void finish(Attempt& attempt) { done_.lock()->push_back(std::move(attempt)); }

  PollTools& tools_;
  std::map<std::string, Server> servers_;
  std::size_t running_ = 0;
  BlockingQueue<std::deque<Attempt>> done_;
};

}  // namespace

void survey(const std::vector<Entry>& entries, PollTools& tools,
            const std::function<void(const Entry&, const Frame::Content&)>& report) {
  Survey attempts(tools);
  for (const Entry& entry : entries) attempts.add(entry);
  for (std::size_t left = entries.size(); left > 0; --left) {
    const Attempt attempt = attempts.next();
    report(*attempt.entry, attempt.content.value_or(Unchanged{}));
  }
}

}  // namespace ldv::camera
