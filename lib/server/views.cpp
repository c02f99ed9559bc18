#include "server/views.h"

#include "core/error.h"
#include "server/broadcast.h"
#include "server/selector_cost.h"

namespace ldv::server {
namespace {

// Each of these is about a hundredth of a second's work, which other clients can wait for.
constexpr std::size_t kFewReadings = 20'000;
constexpr std::size_t kSmallWindowBytes = 2U << 20U;
constexpr Time kLowCost = kSecond / 100;

std::string too_costly(Time cost, std::size_t readings) {
  return "where would take " + std::to_string(cost / kSecond) + " s for the " +
         std::to_string(readings) + " readings of this window, and the limit is " +
         std::to_string(Views::kHighestCost / kSecond) +
         " s. Shorten ttl, or simplify where: IN is much quicker than many LIKEs.";
}

}  // namespace

SharedWindow::SharedWindow(const ViewSpec::Window& spec, std::size_t max_bytes)
    : window_({.topic = spec.topic,
               .where = Selector(spec.where),
               .ttl = spec.ttl,
               .tau = spec.tau,
               .max_bytes = max_bytes},
              tally_, [this](const WindowBatch& batch) { pass_on(batch); }),
      stamper_(window_, tally_) {}

// What goes wrong in one client's window must not stop the others.
template <typename Step>
void SharedWindow::attempt(Step&& step) {
  try {
    if (failure_.empty()) step();
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

void SharedWindow::add(const History::Arrival& arrival) {
  missed_ ? missed_->push_back(arrival) : take_in(arrival);
}

void SharedWindow::fill_in_background(std::vector<History::Arrival> past) {
  missed_.emplace();
  filling_.start([this, arrivals = std::move(past)](const std::stop_token& stop) {
    try {
      for (const History::Arrival& arrival : arrivals) {
        if (!stop.stop_requested()) take_in(arrival);
      }
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  });
}

bool SharedWindow::is_ready(Time now) {
  if (!missed_) return true;
  if (filling_.is_running()) return false;
  const std::vector<History::Arrival> missed = *std::exchange(missed_, std::nullopt);
  for (const History::Arrival& arrival : missed) take_in(arrival);
  publish(now);
  return true;
}

void SharedWindow::take_in(const History::Arrival& arrival) {
  attempt([&] {
    if (arrival.recorded) return stamper_.replay(arrival.batch);
    stamps_.assign(arrival.batch->size(), arrival.stamp);
    window_.offer(*arrival.batch, 0, stamps_);
  });
}

void SharedWindow::publish(Time now) {
  if (missed_) return;
  now = std::max(now, window_.now());
  if (now == kNoTime) return;
  attempt([&] {
    window_.advance(now);
    pass_on(window_.take());
  });
}

void SharedWindow::finish() {
  filling_.wait();
  is_ready(kNoTime);
  attempt([&] { stamper_.finish(); });
}

void SharedWindow::pass_on(const WindowBatch& batch) {
  views_.for_each(
      [&](View& view) { view.missed_ ? view.missed_->push_back(batch) : view.process<F1>(batch); });
}

View::View(std::shared_ptr<SharedWindow> window, const ViewSpec::Stage& f1)
    : window_(std::move(window)),
      stage_(std::in_place_type<F1>, F1::Spec{Field(f1.by), make_summary(f1.op, Field(f1.by))}) {}

View::View(std::shared_ptr<View> parent, const ViewSpec::Stage& f2)
    : window_(parent->window_),
      parent_(std::move(parent)),
      stage_(std::in_place_type<F2>, F2::Spec{make_f2_operator(f2.op, 0), f2.by}) {}

ViewBatch View::key() {
  return std::visit([](auto& stage) { return stage.key(); }, stage_);
}

template <typename Stage, typename Batch>
void View::process(const Batch& batch) {
  // A stage starts from a key frame and is given every batch after it, so it is never lost.
  const std::optional<ViewBatch> changes = std::get<Stage>(stage_).process(batch);
  if (!changes) return;
  views_.for_each([&](View& view) { view.process<F2>(*changes); });
  broadcasts_.for_each([&](Broadcast& broadcast) { broadcast.process(*changes); });
}

void View::start_in_background(WindowBatch key) {
  missed_.emplace();
  starting_.start([this, whole = std::move(key)](const std::stop_token& /*stop*/) {
    try {
      std::get<F1>(stage_).process(whole);
    } catch (...) {
      start_failure_ = std::current_exception();
    }
  });
}

bool View::is_ready() {
  if (!missed_) return true;
  if (starting_.is_running()) return false;
  if (start_failure_) std::rethrow_exception(start_failure_);
  const std::vector<WindowBatch> missed = *std::exchange(missed_, std::nullopt);
  for (const WindowBatch& batch : missed) process<F1>(batch);
  return true;
}

std::size_t View::count() {
  std::size_t count = 1;
  views_.for_each([&](View& view) { count += view.count(); });
  return count;
}

std::shared_ptr<View> Views::open(Opening& opening, const History& history, Time now) {
  const ViewSpec& spec = opening.spec;
  auto& window = opening.window;
  if (!window) window = windows_.find(spec.window);
  if (!window) window = make_window(opening, history, now);
  if (!window || !window->is_ready(now)) return nullptr;
  if (!window->failure().empty()) throw http::Refusal(http::kUnavailable, window->failure());

  if (!opening.f1) opening.f1 = window->views_.find(spec.f1);
  if (!opening.f1) opening.f1 = make_f1(opening);
  if (!opening.f1 || !opening.f1->is_ready()) return nullptr;

  std::shared_ptr<View> view = opening.f1;
  for (const ViewSpec::Stage& f2 : spec.f2) {
    view = view->views_.find_or_make(f2, [&] {
      make_room_for_stage();
      auto made = std::make_shared<View>(view, f2);
      made->process<F2>(view->key());
      return made;
    });
  }
  return view;
}

std::shared_ptr<SharedWindow> Views::make_window(Opening& opening, const History& history,
                                                 Time now) {
  const ViewSpec::Window& spec = opening.spec.window;
  const History::Part past = history.part_for(now, spec.ttl);
  if (!opening.cost) opening.cost = cost_of(Selector(spec.where), past);
  if (*opening.cost > kHighestCost) {
    throw http::Refusal(http::kUnavailable, too_costly(*opening.cost, past.readings));
  }
  const bool is_quick = past.readings <= kFewReadings && *opening.cost <= kLowCost;
  if (!is_quick && is_busy()) return nullptr;
  if (!has_room([&](const Census& census) { return census.bytes < max_bytes_; })) {
    throw http::Refusal(http::kUnavailable, "the server's windows have their limit of " +
                                                std::to_string(max_bytes_) +
                                                " bytes. Try later, or raise max-bytes.");
  }
  auto window =
      windows_.find_or_make(spec, [&] { return std::make_shared<SharedWindow>(spec, max_bytes_); });
  window->correction_ = correction_;
  if (is_quick) {
    for (const History::Arrival& arrival : past.arrivals) window->add(arrival);
    window->publish(now);
  } else {
    window->fill_in_background({past.arrivals.begin(), past.arrivals.end()});
    latest_job_ = std::shared_ptr<const BackgroundJob>(window, &window->filling_);
  }
  return window;
}

std::shared_ptr<View> Views::make_f1(const Opening& opening) {
  SharedWindow& window = *opening.window;
  const bool is_quick = window.window_.bytes() <= kSmallWindowBytes;
  if (!is_quick && is_busy()) return nullptr;
  make_room_for_stage();
  auto view = window.views_.find_or_make(
      opening.spec.f1, [&] { return std::make_shared<View>(opening.window, opening.spec.f1); });
  if (is_quick) {
    view->process<F1>(window.window_.key());
  } else {
    view->start_in_background(window.window_.key());
    latest_job_ = std::shared_ptr<const BackgroundJob>(view, &view->starting_);
  }
  return view;
}

bool Views::is_busy() const {
  const auto job = latest_job_.lock();
  return job && job->is_running();
}

// Views that are only kept give way.
bool Views::has_room(const std::function<bool(const Census&)>& is_enough) {
  for (; !is_enough(census()); kept_.pop_front()) {
    if (kept_.empty()) return false;
  }
  return true;
}

void Views::make_room_for_stage() {
  if (has_room([&](const Census& census) { return census.views < max_views_; })) return;
  throw http::Refusal(http::kUnavailable, "the server has its limit of " +
                                              std::to_string(max_views_) +
                                              " views. Try later, or raise max-views.");
}

void Views::keep(std::shared_ptr<View> view, Time clock) {
  kept_.remove_if([&](const Kept& kept) { return kept.view == view; });
  kept_.push_back({std::move(view), clock + kKeepFor});
  if (kept_.size() > kMostKept) kept_.pop_front();
}

void Views::review(const History& history, Time now, Time clock) {
  readings_at_review_ = std::min(readings_at_review_, history.readings());
  if (history.readings() > 2 * readings_at_review_ + kFewReadings) {
    readings_at_review_ = history.readings();
    windows_.for_each([&](SharedWindow& window) {
      if (window.missed_) return;
      const History::Part part = history.part_for(now, window.window_.spec().ttl);
      const Time cost = cost_of(window.window_.spec().where, part);
      if (cost > kHighestCost) window.failure_ = too_costly(cost, part.readings);
    });
  }
  kept_.remove_if(
      [&](const Kept& kept) { return kept.until <= clock || !kept.view->failure().empty(); });
}

void Views::add(const History::Arrival& arrival) {
  windows_.for_each([&](SharedWindow& window) { window.add(arrival); });
}

void Views::publish(Time now, Time correction) {
  correction_ = correction;
  windows_.for_each([&](SharedWindow& window) {
    window.correction_ = correction;
    window.publish(now);
  });
}

void Views::finish() {
  windows_.for_each([](SharedWindow& window) { window.finish(); });
}

void Views::abandon() {
  windows_.for_each([](SharedWindow& window) {
    window.filling_.cancel();
    window.failure_ = "the stream has started again.";
  });
  kept_.clear();
  windows_ = {};
}

Views::Census Views::census() {
  Census census;
  windows_.for_each([&](SharedWindow& window) {
    ++census.windows;
    if (window.missed_) return;
    census.bytes += window.window_.bytes();
    window.views_.for_each([&](View& view) { census.views += view.count(); });
  });
  return census;
}

}  // namespace ldv::server
