#include "channel/service.h"

#include <atomic>
#include <thread>

#include "channel/catalog.h"
#include "channel/feed_settings.h"
#include "channel/jobs.h"
#include "core/clock.h"

namespace ldv::channel {
namespace {

constexpr Time kCatalogPeriod = kSecond / 5;

store::Database open_existing(const ServiceOptions& options) {
  store::open_database(options.database, store::Access::kRead);
  store::Database database = store::open_database(options.database, store::Access::kWrite);
  options.partition.claim(database);
  return database;
}

// A thread for each job that is wanted. A job is restarted by giving it a new key.
class JobThreads {
 public:
  JobThreads() = default;
  JobThreads(const JobThreads&) = delete;
  JobThreads& operator=(const JobThreads&) = delete;
  ~JobThreads() {
    for (auto& [key, thread] : threads_) thread.request_stop();
  }

  void want(const std::string& key, std::function<void(std::stop_token)> job) {
    wanted_.emplace(key, std::move(job));
  }

  void settle() {
    std::erase_if(threads_, [&](const auto& thread) { return !wanted_.contains(thread.first); });
    for (auto& [key, job] : wanted_) threads_.try_emplace(key, std::move(job));
    wanted_.clear();
  }

 private:
  std::map<std::string, std::function<void(std::stop_token)>> wanted_;
  std::map<std::string, std::jthread> threads_;
};

void follow_catalog(store::Database& database, Jobs& jobs, JobThreads& threads) {
  const std::vector<Feed> feeds = list_feeds(database);
  const std::vector<Channel> channels = list_channels(database);
  const std::vector<Broker> brokers = list_brokers(database);
  for (const Feed& feed : feeds) {
    if (!feed.started) continue;
    for (const Endpoint& endpoint : read_feed_settings(feed.options).endpoints) {
      threads.want("feed " + std::to_string(feed.id) + ' ' + endpoint.text() + ' ' + feed.dataset,
                   std::bind_front(&Jobs::keep_feed, &jobs, feed, endpoint));
    }
  }
  for (const Channel& channel : channels) {
    threads.want("channel " + std::to_string(channel.id),
                 std::bind_front(&Jobs::keep_channel, &jobs, channel));
  }
  for (const Broker& broker : brokers) {
    std::string id = std::to_string(broker.id) + ' ' + broker.uri;
    for (const auto& [name, value] : broker.options) id.append('\n' + name + '=').append(value);
    threads.want("broker " + id, std::bind_front(&Jobs::keep_broker, &jobs, broker));
    if (broker.options.contains("site")) {
      threads.want("site " + id, std::bind_front(&Jobs::keep_site, &jobs, broker));
    }
    if (broker.options.contains("inbox")) {
      threads.want("inbox " + id, std::bind_front(&Jobs::keep_inbox, &jobs, broker));
    }
  }
  threads.settle();
}

}  // namespace

void serve(const ServiceOptions& options, const Log& log, const std::stop_token& stop) {
  store::Database database = open_existing(options);
  Reporter reporter(log, options.database);
  Jobs jobs(options, log);
  JobThreads threads;
  do {
    try {
      follow_catalog(database, jobs, threads);
      reporter.recover();
    } catch (const std::exception& error) {
      reporter.fail(error.what());
    }
  } while (pause(kCatalogPeriod, stop));
}

bool run_once(const ServiceOptions& options, const Log& log, const std::stop_token& stop) {
  store::Database database = open_existing(options);
  const std::vector<Channel> channels = list_channels(database);
  const std::vector<Broker> brokers = list_brokers(database);
  Jobs jobs(options, log);
  std::atomic<bool> worked = true;
  std::stop_source evaluated;
  std::vector<std::jthread> couriers;
  std::vector<std::jthread> runners;
  couriers.reserve(brokers.size());
  runners.reserve(channels.size());
  const auto note = [&](bool success) {
    if (!success) worked = false;
  };
  for (const Broker& broker : brokers) {
    couriers.emplace_back([&] { note(jobs.empty_outbox(broker, evaluated.get_token(), stop)); });
  }
  for (const Channel& channel : channels) {
    runners.emplace_back([&] { note(jobs.run_channel(channel, stop)); });
  }
  runners.clear();
  evaluated.request_stop();
  couriers.clear();
  return worked && !stop.stop_requested();
}

}  // namespace ldv::channel
