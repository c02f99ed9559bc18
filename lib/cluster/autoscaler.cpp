#include "cluster/autoscaler.h"

#include <algorithm>
#include <utility>

#include "cluster/connection.h"
#include "http/url.h"

namespace ldv::cluster {
namespace {

// Of a recording: enough to keep every replica busy.
constexpr std::size_t kReadAhead = 16 * ReadingsBuilder::kGoodSize;
constexpr std::chrono::milliseconds kPause(250);

ReadingBatch in_time_order(const std::vector<Batches>& outputs, ReadingsBuilder& builder) {
  std::vector<Reading> readings;
  for (const Batches& batches : outputs) {
    const auto sorted = std::ssize(readings);
    for (const auto& batch : batches) {
      for (std::size_t i = 0; i < batch->size(); ++i) readings.push_back((*batch)[i]);
    }
    // Not a sort, which would reorder one replica's own output if its times are not in order.
    std::vector<Reading> merged;
    merged.reserve(readings.size());
    auto own = readings.begin() + sorted;
    for (auto earlier = readings.begin(); merged.size() < readings.size();) {
      const bool first = earlier != readings.begin() + sorted &&
                         (own == readings.end() || earlier->time <= own->time);
      merged.push_back(first ? *earlier++ : *own++);
    }
    readings = std::move(merged);
  }
  for (const Reading& reading : readings) builder.add(reading);
  return builder.take();
}

}  // namespace

Autoscaler::Autoscaler(ScalingOptions options, MakeStage make_stage, std::function<Time()> now,
                       Tally& tally)
    : options_(std::move(options)),
      make_stage_(std::move(make_stage)),
      now_(std::move(now)),
      tally_(tally),
      assignment_(options_.min_replicas, from_seconds(options_.warm_up), options_.max_bytes),
      governor_(from_seconds(options_.max_latency), from_seconds(options_.cool_down)) {
  const std::scoped_lock lock(mutex_);
  for (const ReplicaId id : assignment_.serving()) start(id, false);
}

Autoscaler::~Autoscaler() {
  interrupt();
  for (auto& [id, worker] : workers_) worker.thread.join();
}

bool Autoscaler::add(std::shared_ptr<const ReadingBatch> batch, Time arrival, bool live) {
  auto keyed = std::make_shared<const KeyedBatch>(std::move(batch), options_.key);
  if (keyed->keyless > 0) {
    const auto message = [&] {
      return "a reading has no \"" + options_.key + "\", the key. All such go to one replica.";
    };
    tally_.drop("no-key", message, keyed->keyless);
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return interrupted_ || failure_ ||
           (!assignment_.is_full() && (live || assignment_.waiting_readings() < kReadAhead));
  });
  if (interrupted_ || failure_) return false;
  assignment_.add(std::move(keyed), arrival);
  follow(Governor::Advice::kStay);
  changed_.notify_all();
  return true;
}

void Autoscaler::end() {
  const std::scoped_lock lock(mutex_);
  assignment_.end();
  changed_.notify_all();
}

std::optional<Autoscaler::Output> Autoscaler::take() {
  std::optional<KeyAssignment::Answer> answer;
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return interrupted_ || (answer = assignment_.take()) || failure_; });
    if (!answer && !interrupted_) std::rethrow_exception(failure_);
    if (!answer) return std::nullopt;
    if (!answer->last) worst_ = std::max(worst_, now_() - answer->arrival);
    changed_.notify_all();
  }
  Output output{.last = answer->last};
  if (answer->outputs.size() == 1) {
    output.batches = std::move(answer->outputs[0]);
  } else if (!answer->outputs.empty()) {
    output.batches = {
        std::make_shared<const ReadingBatch>(in_time_order(answer->outputs, builder_))};
  }
  return output;
}

void Autoscaler::interrupt() {
  const std::scoped_lock lock(mutex_);
  interrupted_ = true;
  changed_.notify_all();
}

void Autoscaler::set_bounds(unsigned least, unsigned most) {
  const std::scoped_lock lock(mutex_);
  options_.min_replicas = least;
  options_.max_replicas = most;
  follow(Governor::Advice::kStay);
}

unsigned Autoscaler::replicas() const {
  const std::scoped_lock lock(mutex_);
  return assignment_.serving().size();
}

Autoscaler::Status Autoscaler::steer() {
  std::unique_lock lock(mutex_);
  const Time now = now_();
  const Time period = steered_at_ == kNoTime ? kSecond : std::max<Time>(now - steered_at_, 1);
  steered_at_ = now;
  for (auto& [id, worker] : workers_) {
    if (worker.busy_since != kNoTime) worker.busy += now - std::exchange(worker.busy_since, now);
    worker.load = to_seconds(std::exchange(worker.busy, 0)) / to_seconds(period);
  }
  const std::vector<ReplicaId> ids = lightest_first();
  Governor::Observation seen{.latency = std::max(std::exchange(worst_, 0),
                                                 now - std::min(assignment_.waiting_since(), now)),
                             .busiest = workers_.at(ids.back()).load,
                             .moving = assignment_.is_moving()};
  if (ids.size() > 1) seen.two_lightest = workers_.at(ids[0]).load + workers_.at(ids[1]).load;
  follow(governor_.observe(seen, now));
  const Status status{seen.latency, static_cast<unsigned>(ids.size()), governor_.is_breached()};
  const bool short_of_memory = std::exchange(short_of_memory_, false);
  lock.unlock();

  if (short_of_memory) {
    tally_.drop("over-max-bytes", [] {
      return "no key can move, since warm-up seconds of input take more than max-bytes. Raise "
             "that, "
             "or start with more min-replicas.";
    });
  }
  return status;
}

std::vector<ReplicaId> Autoscaler::lightest_first() const {
  std::vector<ReplicaId> ids = assignment_.serving();
  std::ranges::stable_sort(ids, {}, [&](ReplicaId id) { return workers_.at(id).load; });
  return ids;
}

void Autoscaler::follow(Governor::Advice advice) {
  if (interrupted_ || assignment_.is_moving()) return;
  const std::size_t count = assignment_.serving().size();
  const bool shrink =
      count > (advice == Governor::Advice::kShrink ? options_.min_replicas : options_.max_replicas);
  const bool grow =
      count < (advice == Governor::Advice::kGrow ? options_.max_replicas : options_.min_replicas);
  if (!shrink && (!grow || steered_at_ == refused_at_)) return;
  if (!assignment_.can_replay()) {
    short_of_memory_ = true;
  } else if (shrink) {
    const std::vector<ReplicaId> ids = lightest_first();
    start(assignment_.merge(ids[0], ids[1]), false);
  } else if (const auto id = assignment_.grow()) {
    start(*id, count >= options_.min_replicas);
  } else {
    refused_at_ = steered_at_;
  }
}

void Autoscaler::start(ReplicaId id, bool to_grow) {
  for (auto worker = workers_.begin(); worker != workers_.end();) {
    if (!worker->second.gone) {
      ++worker;
      continue;
    }
    worker->second.thread.join();
    worker = workers_.erase(worker);
  }
  workers_[id].thread = std::thread([=, this] { work(id, to_grow); });
}

void Autoscaler::work(ReplicaId id, bool to_grow) {
  std::unique_lock lock(mutex_);
  while (!interrupted_ && !failure_ && assignment_.exists(id)) {
    lock.unlock();
    std::exception_ptr failure;
    bool lost = false;
    try {
      if (const auto stage = make_stage_(std::exchange(to_grow, false))) work_with(*stage, id);
    } catch (const Outage& outage) {
      lost = true;
      tally_.drop("lost-replicas", [&] { return outage.what() + std::string("; trying again."); });
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    workers_.at(id).busy_since = kNoTime;
    if (failure) failure_ = failure;
    assignment_.abandon(id);
    assignment_.restart(id);
    changed_.notify_all();
    if (!lost) continue;
    short_of_memory_ = short_of_memory_ || !assignment_.can_replay();
    changed_.wait_for(lock, kPause, [&] { return interrupted_; });
  }
  // A replica that has failed is still asked for its load.
  workers_.at(id).gone = !assignment_.exists(id);
}

void Autoscaler::work_with(Stage& stage, ReplicaId id) {
  std::unique_lock lock(mutex_);
  Worker& worker = workers_.at(id);
  while (!interrupted_ && assignment_.exists(id)) {
    const bool was_moving = assignment_.is_moving();
    const std::size_t serving = assignment_.serving().size();
    const auto job = assignment_.begin_job(id);
    if (was_moving && serving != assignment_.serving().size()) {
      tally_.count(serving < assignment_.serving().size() ? Counter("grown") : Counter("shrunk"));
      changed_.notify_all();
    }
    if (!job) {
      if (assignment_.exists(id)) changed_.wait(lock);
      continue;
    }
    worker.busy_since = now_();
    lock.unlock();
    const Batches input = job->readings();
    Batches output = input.empty() && !job->last ? Batches() : stage.process(input, job->last);
    lock.lock();
    worker.busy += now_() - std::exchange(worker.busy_since, kNoTime);
    assignment_.finish_job(id, std::move(output));
    changed_.notify_all();
  }
}

std::string metrics_of(const std::string& stage, const Autoscaler::Status& status,
                       double max_latency, std::uint64_t breaches) {
  const std::string label = "{stage=\"" + http::percent_encode(stage) + "\"} ";
  std::string text;
  const auto add = [&](const std::string& suffix, const char* help, double value) {
    const std::string name = "ldv_stage_" + suffix;
    text += "# HELP " + name + ' ' + help + "\n# TYPE " + name +
            (name.ends_with("_total") ? " counter\n" : " gauge\n") + name + label + to_text(value) +
            '\n';
  };
  add("latency_seconds", "The worst latency of the last second.", to_seconds(status.latency));
  add("max_latency_seconds", "The agreed latency.", max_latency);
  add("replicas", "Replicas that answer.", status.replicas);
  add("breached", "Whether the agreement is broken now.", status.breached ? 1 : 0);
  add("breaches_total", "Times that the agreement has been broken.", static_cast<double>(breaches));
  return text;
}

}  // namespace ldv::cluster
