#include <glib.h>

#include <map>

#include "cluster/remote_stage.h"
#include "cluster/stage_protocol.h"
#include "core/clock.h"

namespace ldv::cluster {
namespace {

using namespace protocol;

constexpr Time kCallWait = kSecond / 10;
// Its autoscaler has died, or else will replay to a new one.
constexpr Time kForgetAfter = 60 * kSecond;

std::string without_blanks(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char c) { return g_ascii_isspace(c); });
  return rest;
}

class Worker {
 public:
  Worker(const WorkerPool& pool, const std::function<std::unique_ptr<Stage>()>& make_stage,
         Tally& tally)
      : pool_(pool), make_stage_(make_stage), tally_(tally), connection_(pool.server) {}

  void serve_a_moment() {
    try {
      if (!calls_ || !requests_) listen();
      if (const auto request = requests_->has_next() ? requests_->next(0) : std::nullopt)
        offer(*request);
      if (const auto message = calls_->next(kCallWait)) take(*message);
    } catch (const Outage& outage) {
      tally_.drop("failed-attempt", [&] { return outage.what() + std::string("; trying again."); });
      calls_.reset();
      requests_.reset();
      replicas_.clear();
      connection_.move_on();
      g_usleep(kCallWait);
    }
    std::erase_if(replicas_, [now = steady_now()](const auto& entry) {
      return now > entry.second.used_at + kForgetAfter;
    });
  }

 private:
  struct Replica {
    Replica(const std::string& name, std::size_t largest, Tally& tally)
        : line(name, largest, tally) {}

    Line line;
    std::unique_ptr<Stage> stage;
    Time used_at = steady_now();
  };

  void listen() {
    name_ = unique_name();
    calls_ = connection_.subscribe(pool_subject(pool_.group) + '.' + name_);
    requests_ = connection_.subscribe(pool_subject(pool_.group));
  }

  void offer(const Message& request) {
    if (request.reply().empty()) return;
    if (without_blanks(request.payload()) != without_blanks(pool_.pipeline)) {
      const std::string refusal = "a worker of the group " + pool_.group + " runs another pipeline";
      return connection_.publish(Message(request.reply(), refusal).with(kVerb, kFailed));
    }
    Message answer(request.reply(), {});
    connection_.publish(answer.with(kVerb, kOffer)
                            .with(kName, name_)
                            .with(kNumber, std::to_string(replicas_.size())));
  }

  void take(const Message& message) {
    const std::string name(message.header(kName));
    const std::string_view verb = message.header(kVerb);
    if (verb == kClose) replicas_.erase(name);
    if (name.empty() || message.reply().empty()) return;
    if (verb == kOpen) replicas_.try_emplace(name, name, connection_.largest_payload(), tally_);
    const auto found = replicas_.find(name);
    try {
      if (found != replicas_.end() && found->second.line.receive(message)) {
        return obey(found->second, verb, message.reply());
      }
      connection_.publish(Message(message.reply(), {}).with(kVerb, kLost));
    } catch (const Outage&) {
      throw;
    } catch (const Error& error) {
      connection_.publish(Message(message.reply(), error.what()).with(kVerb, kFailed));
    }
    replicas_.erase(name);
  }

  void obey(Replica& replica, std::string_view verb, const std::string& reply) {
    if (verb == kOpen) replica.stage = make_stage_();
    if (replica.stage && (verb == kProcess || verb == kEnd)) {
      replica.line.send(connection_, reply, {},
                        replica.stage->process(replica.line.take(), verb == kEnd));
    }
    if (verb != kPiece) replica.line.send(connection_, reply, {}, kDone);
    replica.used_at = steady_now();
  }

  const WorkerPool& pool_;
  const std::function<std::unique_ptr<Stage>()>& make_stage_;
  Tally& tally_;
  Connection connection_;
  std::string name_;
  std::optional<Subscription> calls_;
  std::optional<Subscription> requests_;
  std::map<std::string, Replica> replicas_;
};

}  // namespace

void serve_stages(const WorkerPool& pool, const std::function<std::unique_ptr<Stage>()>& make_stage,
                  const std::function<bool()>& go_on, Tally& tally) {
  check_name(pool.group, "group");
  Worker worker(pool, make_stage, tally);
  while (go_on()) worker.serve_a_moment();
}

}  // namespace ldv::cluster
