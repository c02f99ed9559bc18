#include "channel/jobs.h"

#include <absl/strings/str_format.h>

#include "channel/courier.h"
#include "channel/feed.h"
#include "channel/mail/inbox.h"
#include "channel/mail/mailer.h"
#include "channel/runner.h"
#include "channel/site/site.h"

namespace ldv::channel {
namespace {

constexpr Time kFirstRetry = kSecond / 4;
constexpr Time kLongestRetry = 15 * kSecond;
constexpr int kTriesInOneRun = 3;
constexpr Time kInboxPeriod = 2 * kSecond;
constexpr Time kLongestInboxRetry = 300 * kSecond;

Time steady_clock() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// Returns whether it worked.
template <typename Work>
bool attempt(Reporter& reporter, const std::stop_token& stop, const Work& work) {
  try {
    work();
    reporter.recover();
    return true;
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) reporter.fail(error.what());
    return false;
  }
}

// Repeats the work, with longer and longer pauses while it fails.
template <typename Work>
void persist(Reporter& reporter, const std::stop_token& stop, const Work& work,
             Time longest = kLongestRetry) {
  for (Time retry = 0; pause(retry, stop);) {
    retry = attempt(reporter, stop, work) ? 0 : std::clamp(2 * retry, kFirstRetry, longest);
  }
}

// A channel's runner, which is made when it is first needed.
class ChannelJob {
 public:
  ChannelJob(const ServiceOptions& options, const Channel& channel, const Log& log,
             std::stop_token stop)
      : options_(options),
        channel_(channel),
        stop_(std::move(stop)),
        reporter_(log, "channel " + channel.name) {}

  // False if it has failed, for all subscribers or for some.
  bool run() {
    RunReport report;
    const bool ran = attempt(reporter_, stop_, [&] {
      if (!runner_) {
        runner_ =
            std::make_unique<Runner>(options_.database, channel_, from_seconds(options_.time_limit),
                                     stop_, options_.partition);
      }
      try {
        report = runner_->run(wall_clock());
      } catch (const QueryFailure& failure) {
        runner_->record_failure(failure.what());
        throw QueryFailure(std::string(failure.what()) + " The same rows are new to its next run.");
      }
    });
    if (report.failed > 0) {
      reporter_.warn(absl::StrFormat("%s %d of %d different arguments got nothing from this run.",
                                     report.failure, report.failed, report.questions));
    }
    return ran && report.failed == 0;
  }

  Reporter& reporter() { return reporter_; }

 private:
  const ServiceOptions& options_;
  const Channel& channel_;
  std::stop_token stop_;
  Reporter reporter_;
  std::unique_ptr<Runner> runner_;
};

std::unique_ptr<Courier> make_courier(const std::string& path, const Broker& broker,
                                      Reporter& reporter, const std::stop_token& stop) {
  if (kind_of(broker) == BrokerKind::kMail) return mail::make_mailer(path, broker, reporter, stop);
  return make_network_courier(path, broker, reporter, stop);
}

}  // namespace

bool pause(Time time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  constexpr Time kLongest = kSecond * 86'400 * 365 * 100;  // The clock counts nanoseconds.
  std::condition_variable_any().wait_for(
      lock, stop, std::chrono::microseconds(std::clamp<Time>(time, 0, kLongest)),
      [] { return false; });
  return !stop.stop_requested();
}

void Jobs::keep_feed(const Feed& feed, const Endpoint& endpoint, const std::stop_token& stop) {
  Reporter reporter(log_, "feed " + feed.name);
  persist(reporter, stop, [&] {
    FeedServer server(options_.database, feed, endpoint, reporter);
    reporter.tell("listening on " + Endpoint{endpoint.host, server.port()}.text());
    server.serve(stop);
  });
}

void Jobs::keep_channel(const Channel& channel, const std::stop_token& stop) {
  ChannelJob job(options_, channel, log_, stop);
  const Time period = channel.period;
  Time due = steady_clock();
  if (channel.last_run != kNoTime)
    due += std::clamp<Time>(channel.last_run + period - wall_clock(), 0, period);
  while (pause(due - steady_clock(), stop)) {
    const Time start = steady_clock();
    const bool worked = job.run();
    ring();
    const Time end = steady_clock();
    if (worked && end - start > std::max(period, kSecond)) {
      job.reporter().warn("a run took longer than its period, so the next starts late.");
    }
    // One that fails slowly leaves the processor to the others for half the time.
    due = std::max(due + period, worked ? end : 2 * end - start);
  }
}

void Jobs::keep_broker(const Broker& broker, const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  std::unique_ptr<Courier> courier;
  std::uint64_t heard = 0;
  persist(reporter, stop, [&] {
    if (!courier) courier = make_courier(options_.database, broker, reporter, stop);
    courier->deliver(wall_clock());
    reporter.recover();
    await_ring(heard, stop);
  });
}

void Jobs::keep_site(const Broker& broker, const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  persist(reporter, stop, [&] {
    site::serve(
        options_.database, broker, reporter, [this] { ring(); }, stop);
  });
}

void Jobs::keep_inbox(const Broker& broker, const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  std::unique_ptr<mail::Inbox> inbox;
  const auto read = [&] {
    if (!inbox) inbox = std::make_unique<mail::Inbox>(options_.database, broker, stop);
    if (inbox->read(wall_clock()) > 0) return ring();
    pause(kInboxPeriod, stop);
  };
  persist(reporter, stop, read, kLongestInboxRetry);
}

bool Jobs::run_channel(const Channel& channel, const std::stop_token& stop) {
  const bool worked = ChannelJob(options_, channel, log_, stop).run();
  ring();
  return worked;
}

bool Jobs::empty_outbox(const Broker& broker, const std::stop_token& evaluated,
                        const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  const bool has_read = !broker.options.contains("inbox") || attempt(reporter, stop, [&] {
    mail::Inbox inbox(options_.database, broker, stop);
    while (inbox.read(wall_clock()) > 0) {
    }
  });
  std::unique_ptr<Courier> courier;
  const auto deliver = [&] {
    if (!courier) courier = make_courier(options_.database, broker, reporter, stop);
    courier->deliver(wall_clock());
  };
  std::uint64_t heard = 0;
  for (int failures = 0;;) {
    const bool last = evaluated.stop_requested();
    if (attempt(reporter, stop, deliver)) {
      if (last) return has_read;
      failures = 0;
      await_ring(heard, evaluated);
    } else if (++failures == kTriesInOneRun || !pause(kFirstRetry * failures, stop)) {
      return false;
    }
  }
}

void Jobs::ring() {
  const std::scoped_lock lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

// It waits a second at most, since another process may have filled the outbox.
void Jobs::await_ring(std::uint64_t& heard, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, stop, std::chrono::seconds(1), [&] { return rings_ != heard; });
  heard = rings_;
}

}  // namespace ldv::channel
