#include "cluster/group.h"

#include <mutex>
#include <random>
#include <thread>

#include "cluster/connection.h"
#include "core/clock.h"

namespace ldv::cluster {
namespace {

constexpr const char* kBucket = "ldv-leases";
constexpr int kAttempts = 8;
constexpr int kQuietFailures = 3;

// With three copies, or one on a server that is on its own.
Handle<kvStore> open_bucket(Connection& connection) {
  kvStore* store = nullptr;
  natsStatus status = js_KeyValue(&store, connection.jetstream(), kBucket);
  if (status == NATS_NOT_FOUND) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = kBucket;
    config.Replicas = 3;
    status = js_CreateKeyValue(&store, connection.jetstream(), &config);
    const char* cause = nats_GetLastError(nullptr);
    if (status != NATS_OK && cause != nullptr &&
        std::string_view(cause).find("non-clustered") != std::string_view::npos) {
      config.Replicas = 1;
      status = js_CreateKeyValue(&store, connection.jetstream(), &config);
    }
  }
  check(status, "open the bucket of leases");
  return Handle<kvStore>(store);
}

}  // namespace

struct Group::State {
  State(const ServerOptions& server, std::string group, Tally& counts)
      : name(std::move(group)), tally(counts), connection(server) {}

  // Reads may be stale, and then the write is refused.
  void change(const std::function<std::string(std::string_view)>& edit) {
    if (!bucket) bucket = open_bucket(connection);
    for (int attempt = 1;; ++attempt) {
      kvEntry* found = nullptr;
      natsStatus status = kvStore_Get(&found, bucket.get(), name.c_str());
      const Handle<kvEntry> entry(found);
      if (status != NATS_NOT_FOUND) check(status, "read the leases of " + name);
      const std::string record = edit(entry ? kvEntry_ValueString(found) : "");
      status = entry ? kvStore_UpdateString(nullptr, bucket.get(), name.c_str(), record.c_str(),
                                            kvEntry_Revision(found))
                     : kvStore_CreateString(nullptr, bucket.get(), name.c_str(), record.c_str());
      if (status != NATS_ERR || attempt == kAttempts) return check(status, "renew the lease");
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % (10 * attempt)));
    }
  }

  void renew() {
    try {
      change([&](std::string_view record) {
        const std::scoped_lock lock(mutex);
        return leases.renew(record);
      });
      const std::scoped_lock lock(mutex);
      leases.stored(steady_now());
      failures = 0;
    } catch (const Outage& outage) {
      // Workers that start together find the bucket half made.
      if (++failures > kQuietFailures) {
        tally.drop("lease-retries", [&] { return outage.what() + std::string("; trying again."); });
      }
      bucket.reset();
      connection.move_on();
    }
  }

  void run(const std::stop_token& stop) {
    try {
      do {
        renew();
      } while (pause(Leases::kRenewEvery / (bucket ? 1 : 4), stop));
      if (bucket) change([&](std::string_view record) { return leases.resign(record); });
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  }

  // For the thread alone.
  const std::string name;
  Tally& tally;
  Connection connection;
  Handle<kvStore> bucket;
  int failures = 0;  // In a row.
  std::minstd_rand random{std::random_device()()};

  std::mutex mutex;  // Guards all below.
  Leases leases{unique_name()};
  std::exception_ptr failure;
  std::jthread thread;
};

Group::Group(const ServerOptions& server, const std::string& name, Tally& tally) {
  check_name(name, "group");
  state_ = std::make_unique<State>(server, name, tally);
  state_->thread = std::jthread(std::bind_front(&State::run, state_.get()));
}

Group::~Group() = default;

Share Group::share() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->failure) std::rethrow_exception(state_->failure);
  return state_->leases.share(steady_now());
}

}  // namespace ldv::cluster
