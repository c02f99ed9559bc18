#include "channel/jobs.h"

#include <absl/strings/str_format.h>

#include "channel/courier.h"
#include "channel/feed.h"
#include "channel/mail/inbox.h"
#include "channel/mail/mailer.h"
#include "channel/runner.h"
#include "channel/site/site.h"
#include "core/backoff.h"
#include "core/clock.h"

namespace ldv::channel {
namespace {

constexpr Backoff kRetries = {.longest = 15 * kSecond};
constexpr int kTriesInOneRun = 3;
constexpr Time kInboxPeriod = 2 * kSecond;
constexpr Backoff kInboxRetries = {.longest = 300 * kSecond};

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
             Backoff backoff = kRetries) {
  for (unsigned failures = 0; pause(failures > 0 ? backoff.pause(failures - 1) : 0, stop);) {
    failures = attempt(reporter, stop, work) ? 0 : failures + 1;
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
        report = runner_->run(wall_now());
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

std::unique_ptr<Courier> make_courier(const ServiceOptions& options, const Broker& broker,
                                      Reporter& reporter, const std::stop_token& stop) {
  if (kind_of(broker) != BrokerKind::kMail)
    return make_network_courier(options.database, broker, reporter, stop);
  return mail::make_mailer(options.database, broker, from_seconds(options.time_limit), reporter,
                           stop);
}

}  // namespace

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
  Time due = steady_now();
  if (channel.last_run != kNoTime)
    due += std::clamp<Time>(channel.last_run + period - wall_now(), 0, period);
  while (pause(due - steady_now(), stop)) {
    const Time start = steady_now();
    const bool worked = job.run();
    wake_brokers();
    const Time end = steady_now();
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
  std::uint64_t seen = 0;
  persist(reporter, stop, [&] {
    if (!courier) courier = make_courier(options_, broker, reporter, stop);
    courier->deliver(wall_now());
    reporter.recover();
    await_wake(seen, stop);
  });
}

void Jobs::keep_site(const Broker& broker, const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  persist(reporter, stop, [&] {
    site::serve(
        options_.database, broker, reporter, [this] { wake_brokers(); }, stop);
  });
}

void Jobs::keep_inbox(const Broker& broker, const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  std::unique_ptr<mail::Inbox> inbox;
  const auto read = [&] {
    if (!inbox) inbox = std::make_unique<mail::Inbox>(options_.database, broker, stop);
    if (inbox->read(wall_now()) > 0) return wake_brokers();
    pause(kInboxPeriod, stop);
  };
  persist(reporter, stop, read, kInboxRetries);
}

bool Jobs::run_channel(const Channel& channel, const std::stop_token& stop) {
  const bool worked = ChannelJob(options_, channel, log_, stop).run();
  wake_brokers();
  return worked;
}

bool Jobs::empty_outbox(const Broker& broker, const std::stop_token& evaluated,
                        const std::stop_token& stop) {
  Reporter reporter(log_, "broker " + broker.name);
  const bool has_read = !broker.options.contains("inbox") || attempt(reporter, stop, [&] {
    mail::Inbox inbox(options_.database, broker, stop);
    while (inbox.read(wall_now()) > 0) {
    }
  });
  std::unique_ptr<Courier> courier;
  const auto deliver = [&] {
    if (!courier) courier = make_courier(options_, broker, reporter, stop);
    courier->deliver(wall_now());
  };
  std::uint64_t seen = 0;
  for (int failures = 0;;) {
    const bool last = evaluated.stop_requested();
    if (attempt(reporter, stop, deliver)) {
      if (last) return has_read;
      failures = 0;
      await_wake(seen, evaluated);
    } else if (++failures == kTriesInOneRun || !pause(kRetries.pause(failures - 1), stop)) {
      return false;
    }
  }
}

void Jobs::wake_brokers() {
  const std::scoped_lock lock(mutex_);
  ++wakes_;
  woken_.notify_all();
}

// It waits a second at most, since another process may have filled the outbox.
void Jobs::await_wake(std::uint64_t& seen, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, stop, std::chrono::seconds(1), [&] { return wakes_ != seen; });
  seen = wakes_;
}

}  // namespace ldv::channel
