#include "cluster/remote_stage.h"

#include "cluster/stage_protocol.h"
#include "core/clock.h"

namespace ldv::cluster {
namespace {

using namespace protocol;

constexpr Time kTimeForOffers = kSecond / 2;
constexpr Time kAskEvery = kSecond / 2;
constexpr Time kLongestSilence = 30 * kSecond;

class RemoteStage : public Stage {
 public:
  RemoteStage(const WorkerPool& pool, Tally& tally, const std::atomic<bool>& interrupted)
      : interrupted_(interrupted),
        connection_(pool.server),
        inbox_(connection_.subscribe(reply_)),
        line_(unique_name(), connection_.largest_payload(), tally) {}
  RemoteStage(const RemoteStage&) = delete;
  RemoteStage& operator=(const RemoteStage&) = delete;

  ~RemoteStage() override {
    try {
      if (!worker_.empty()) line_.send(connection_, worker_, {}, kClose);
    } catch (const Error&) {  // The worker will forget it by itself.
    }
  }

  // False if no worker is free, and one must be.
  bool place(const WorkerPool& pool, bool on_free_worker) {
    const std::string reply = "_INBOX." + unique_name();
    Subscription offers = connection_.subscribe(reply);
    connection_.publish(Message(pool_subject(pool.group), pool.pipeline, reply));
    std::optional<std::pair<double, std::string>> best;
    std::string refusal = "no worker of the group " + pool.group + " answers. Start ldv worker";
    try {
      for (const Time end = steady_now() + kTimeForOffers; !best || best->first > 0;) {
        const auto offer = offers.next(end - steady_now());
        if (!offer) break;
        if (offer->header(kVerb) != kOffer) {
          refusal = offer->payload();
          continue;
        }
        const std::pair load(parse_number(offer->header(kNumber)).value_or(0),
                             std::string(offer->header(kName)));
        best = std::min(best.value_or(load), load);
      }
    } catch (const Outage&) {  // There is none at all.
    }
    if (on_free_worker && (!best || best->first > 0)) return false;
    if (!best) throw Outage(refusal);
    check_name(best->second, "a worker's name");
    worker_ = pool_subject(pool.group) + '.' + best->second;
    call(kOpen);
    return true;
  }

  Batches process(const Batches& input, bool last) override {
    line_.send(connection_, worker_, reply_, input);
    call(last ? kEnd : kProcess);
    return line_.take();
  }

 private:
  void call(const char* verb) {
    line_.send(connection_, worker_, reply_, verb);
    for (Time heard_at = steady_now();
         !interrupted_ && steady_now() < heard_at + kLongestSilence;) {
      const auto message = next();
      if (!message) {
        // The server says at once if no one is left to hear this.
        connection_.publish(Message(worker_, {}, reply_));
        continue;
      }
      heard_at = steady_now();
      const std::string_view said = message->header(kVerb);
      if (said == kFailed) throw Error(Error::Kind::kInput, std::string(message->payload()));
      if (said == kLost || !line_.receive(*message)) throw Outage("a worker has lost its replica");
      if (said == kDone) return;
    }
    if (!interrupted_) throw Outage("a worker has stopped answering");
  }

  std::optional<Message> next() {
    try {
      return inbox_.next(kAskEvery);
    } catch (const Outage&) {
      throw Outage("a worker, or the way to it, has gone");
    }
  }

  const std::atomic<bool>& interrupted_;
  Connection connection_;
  const std::string reply_ = "_INBOX." + unique_name();
  Subscription inbox_;
  Line line_;
  std::string worker_;  // Its subject.
};

}  // namespace

RemoteStages::RemoteStages(WorkerPool pool, Tally& tally) : pool_(std::move(pool)), tally_(tally) {
  check_name(pool_.group, "group");
  const Connection trial(pool_.server);
}

std::unique_ptr<Stage> RemoteStages::make(bool to_grow) {
  auto stage = std::make_unique<RemoteStage>(pool_, tally_, interrupted_);
  std::unique_lock lock(mutex_);
  if (stage->place(pool_, to_grow)) return stage;
  lock.unlock();
  tally_.drop("no-free-worker", [] { return "another replica is needed, but no worker is free."; });
  return nullptr;
}

}  // namespace ldv::cluster
