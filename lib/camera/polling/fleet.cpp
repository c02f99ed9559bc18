#include "camera/polling/fleet.h"

#include <sys/resource.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace ldv::camera {
namespace {

constexpr Time kLate = 2 * kSecond;
constexpr unsigned kLongestDecoderQueue = 8;
// How soon a full queue or a busy decoder is looked at again.
constexpr Time kRecheck = kSecond / 10;
// Once video has had to wait for room, polls take only key frames for this long.
constexpr Time kRelief = 5 * kSecond;

}  // namespace

FleetLimits FleetLimits::for_this_process() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return {.connections = std::clamp<std::size_t>(limit.rlim_cur / 2, 2, 2048),
          .streams = std::clamp<std::size_t>(limit.rlim_cur / 64, 2, 64)};
}

Fleet::Fleet(PollTools& tools, Time interval, FleetLimits limits, Tally& tally,
             std::function<void(Time)> wake)
    : tools_(tools),
      interval_(interval),
      limits_(limits),
      tally_(tally),
      wake_(std::move(wake)),
      queue_(limits.waiting_bytes),
      schedule_(std::random_device()()) {}

Fleet::~Fleet() {
  {
    const std::scoped_lock lock(mutex_);
    for (auto& [id, member] : members_) drop_poll(member);
  }
  tools_.stop();
}

Schedule::Plan Fleet::plan_of(const Entry& entry) const {
  return {entry.camera->id, http::Url::parse(entry.location).server(),
          entry.interval > 0 ? entry.interval : interval_, medium_of(entry.location)};
}

void Fleet::set_cameras(const std::vector<Entry>& entries, Time within) {
  const std::scoped_lock lock(mutex_);
  const Time now = tools_.now();
  std::unordered_set<std::string_view> wanted;
  std::vector<Schedule::Plan> plans;
  for (const Entry& entry : entries) {
    wanted.insert(entry.camera->id);
    update(members_[entry.camera->id], entry, plans);
  }
  for (auto member = members_.begin(); member != members_.end();) {
    if (wanted.contains(member->first)) {
      ++member;
      continue;
    }
    drop_poll(member->second);
    schedule_.remove(member->first);
    queue_.put(
        {member->second.entry.camera, std::max(now, member->second.trace.last_time), Removed{}});
    member = members_.erase(member);
  }
  schedule_.add(plans, now, within);
  wake_(now);
}

void Fleet::update(Member& member, const Entry& entry, std::vector<Schedule::Plan>& plans) {
  const Entry old = std::exchange(member.entry, entry);
  if (!old.camera) return plans.push_back(plan_of(entry));
  if (*old.camera == *entry.camera) member.entry.camera = old.camera;
  if (old.location == entry.location && old.login == entry.login &&
      old.interval == entry.interval) {
    return;
  }
  if (old.location != entry.location) member.trace = {.last_time = member.trace.last_time};
  // Some catalogues rename every picture each minute, which must not disturb the rhythm. A new
  // login is worth trying at once.
  const bool new_login = old.login != entry.login || http::Url::parse(old.location).login !=
                                                         http::Url::parse(entry.location).login;
  if (!new_login && !tools_.rules.continuous && plan_of(old) == plan_of(entry)) return;
  drop_poll(member);
  schedule_.remove(entry.camera->id);
  plans.push_back(plan_of(entry));
}

void Fleet::drop_poll(Member& member) {
  if (const auto running = std::exchange(member.running, std::nullopt)) {
    (*running)->id.clear();
    (*running)->cancelled = true;
    (*running)->poll->cancel();
  }
}

void Fleet::resume() {
  const std::scoped_lock lock(mutex_);
  schedule_.resume(tools_.now());
}

void Fleet::set_value(const std::string& id, double value) {
  const std::scoped_lock lock(mutex_);
  if (const auto member = members_.find(id); member != members_.end()) member->second.value = value;
}

void Fleet::start_due_polls() {
  std::unique_lock lock(mutex_);
  const Time now = tools_.now();
  while (const auto turn = schedule_.take(now, open_lanes())) start(*turn, now);
  const Lanes open = open_lanes();
  Time next = schedule_.next_due(open);
  if (!open.all()) next = std::min(next, std::max(schedule_.next_due(~open), make_room(now)));
  if (next != kNever) wake_(next);
  // A burst of polls may wait a while. At a whole interval, they would be skipped.
  Lanes held_video = ~open;
  for (const bool slow : {false, true}) held_video.reset(Lane{Medium::kPictures, slow}.index());
  // Dead streams fill their own lane without costing anything.
  held_video.reset(Lane{Medium::kStream, true}.index());
  if (schedule_.longest_due(held_video) < now - interval_ / 4) {
    overloaded_until_ = now + kRelief;
  }
  const std::uint64_t skipped = std::exchange(skipped_, 0);
  const std::uint64_t cut_down = std::exchange(cut_down_, 0);
  lock.unlock();

  const auto advice = [] {
    return "overload: some polls take one key frame instead of video. Raise interval, or set "
           "sample-above.";
  };
  if (cut_down > 0) tally_.drop("partial", advice, cut_down);
  if (skipped == 0) return;
  const auto message = [] {
    return "overload: pictures are being skipped, evenly over the cameras. Raise interval, or pick "
           "fewer cameras with where.";
  };
  tally_.drop("skipped", message, skipped);
}

Lanes Fleet::open_lanes() const {
  Lanes open;
  if (queue_.is_crowded()) return open;
  const auto size = [&](Medium medium, bool slow) {
    return lane_sizes_[Lane{medium, slow}.index()];
  };
  const std::size_t streams = size(Medium::kStream, false) + size(Medium::kStream, true);
  const std::size_t slow = size(Medium::kPictures, true) + size(Medium::kClips, true);
  const bool connections_left = running_.size() - streams < limits_.connections;
  const bool decoders_free = tools_.decoders.backlog() < kLongestDecoderQueue;
  // A stream that is read all the time keeps its place, so a limit would shut the others out.
  const bool endless = tools_.rules.continuous;
  const auto set = [&](Medium medium, bool room, bool room_for_slow) {
    open[Lane{medium, false}.index()] = room;
    open[Lane{medium, true}.index()] = room && (endless || room_for_slow);
  };
  set(Medium::kPictures, connections_left, slow < limits_.connections / 2);
  set(Medium::kClips, connections_left && decoders_free, slow < limits_.connections / 2);
  set(Medium::kStream, endless || streams < limits_.streams,
      size(Medium::kStream, true) < limits_.streams / 2);
  return open;
}

bool Fleet::wants_video(const Member& member) const {
  const PollRules& rules = tools_.rules;
  if (rules.continuous) return true;
  return rules.sample > 0 && (rules.sample_above < 0 || member.value > rules.sample_above);
}

void Fleet::start(const Schedule::Turn& turn, Time now) {
  skipped_ += turn.missed;
  if (queue_.holds(turn.id)) {
    ++skipped_;
    return schedule_.finish(turn.id, {.skipped = true}, now);
  }
  tally_.log().debug([&] { return "polling camera \"" + turn.id + '"'; });
  tally_.count("polls");
  if (turn.late > kLate) tally_.count("late");
  Member& member = members_.at(turn.id);
  const auto running = running_.insert(running_.end(), {turn.id, nullptr, turn.lane, now});
  ++lane_sizes_[turn.lane.index()];
  member.running = running;
  Poll::Listener listener{[this, running](Frame frame) { on_frame(running, std::move(frame)); },
                          [this, running](const Schedule::Result& result, Trace trace) {
                            on_done(running, result, std::move(trace));
                          }};
  const bool is_cut_down = wants_video(member) && !tools_.rules.continuous &&
                           now < overloaded_until_ && turn.lane.medium != Medium::kPictures;
  if (is_cut_down) ++cut_down_;
  running->poll = Poll::start(tools_, {member.entry, member.trace, std::move(listener),
                                       is_cut_down || !wants_video(member)});
}

// When a whole server hangs, its cameras could take every connection before they are known to be
// slow. So they give way to cameras that are due, and have their full time in the slow lane.
// Returns when to look again.
Time Fleet::make_room(Time now) {
  const bool full = running_.size() >= limits_.connections && !tools_.rules.continuous;
  const Lanes quick = Lanes().set(Lane{Medium::kPictures}.index());
  if (!full || schedule_.next_due(quick) > now) return now + kRecheck;
  const auto oldest = std::ranges::find_if(running_, [](const Running& running) {
    return running.cancelled || (!running.lane.slow && running.lane.medium != Medium::kStream);
  });
  if (oldest != running_.end() && !oldest->cancelled && now - oldest->started >= Schedule::kSlow) {
    oldest->cancelled = true;
    oldest->poll->cancel();
    ++skipped_;
  }
  return now + kRecheck;
}

void Fleet::on_frame(RunningList::iterator running, Frame frame) {
  const std::scoped_lock lock(mutex_);
  if (running->id.empty()) return;
  frame.camera = members_.at(running->id).entry.camera;
  if (queue_.put(std::move(frame))) return;
  ++skipped_;
  wake_(tools_.now());
}

void Fleet::on_done(RunningList::iterator running, const Schedule::Result& result, Trace trace) {
  const std::scoped_lock lock(mutex_);
  const Time now = tools_.now();
  if (!running->id.empty()) {
    Member& member = members_.at(running->id);
    member.running.reset();
    // What was learned about one address says nothing of the next.
    const bool moved = running->poll->location() != member.entry.location;
    member.trace = moved ? Trace{.last_time = trace.last_time} : std::move(trace);
    schedule_.finish(running->id, result, now);
  }
  --lane_sizes_[running->lane.index()];
  running_.erase(running);
  if (const Time next = schedule_.next_due(Lanes().set()); next != kNever) wake_(next);
}

void count_fault(const Frame& frame, Tally& tally) {
  const auto* fault = std::get_if<Fault>(&frame.content);
  if (fault == nullptr) return;
  tally.drop(counter_of(fault->status), [&] {
    return "camera \"" + frame.camera->id + "\" is " + counter_of(fault->status).name() + ": " +
           fault->detail + ". Further cases show only in the readings' status.";
  });
}

Counter counter_of(Fault::Status status) {
  constexpr std::array<Counter, 3> kCounters = {"unreachable", "denied", "corrupt"};
  return kCounters.at(static_cast<int>(status));
}

}  // namespace ldv::camera
