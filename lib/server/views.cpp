#include "server/views.h"

#include "core/error.h"
#include "server/broadcast.h"

namespace ldv::server {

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
  attempt([&] {
    if (arrival.recorded) return stamper_.replay(arrival.batch);
    stamps_.assign(arrival.batch->size(), arrival.stamp);
    window_.offer(*arrival.batch, 0, stamps_);
  });
}

void SharedWindow::publish(Time now) {
  now = std::max(now, window_.now());
  if (now == kNoTime) return;
  attempt([&] {
    window_.advance(now);
    pass_on(window_.take());
  });
}

void SharedWindow::finish() {
  attempt([&] { stamper_.finish(); });
}

void SharedWindow::pass_on(const WindowBatch& batch) {
  views_.for_each([&](View& view) { view.process<F1>(batch); });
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

std::size_t View::count() {
  std::size_t count = 1;
  views_.for_each([&](View& view) { count += view.count(); });
  return count;
}

std::shared_ptr<View> Views::open(const ViewSpec& spec, const History& history, Time now) {
  std::optional<Census> before;
  const auto make_room = [&] {
    if (!before) before = census();
    if (++before->views <= max_views_) return;
    throw http::Refusal(http::kUnavailable, "the server has its limit of " +
                                                std::to_string(max_views_) +
                                                " views. Try later, or raise max-views.");
  };

  const auto window = windows_.find_or_make(spec.window, [&] {
    before = census();
    if (before->bytes >= max_bytes_) {
      throw http::Refusal(http::kUnavailable, "the server's windows have their limit of " +
                                                  std::to_string(max_bytes_) +
                                                  " bytes. Try later, or raise max-bytes.");
    }
    auto made = std::make_shared<SharedWindow>(spec.window, max_bytes_);
    history.replay(now, spec.window.ttl, [&](const auto& arrival) { made->add(arrival); });
    made->publish(now);
    return made;
  });
  if (!window->failure().empty()) throw http::Refusal(http::kUnavailable, window->failure());

  auto view = window->views_.find_or_make(spec.f1, [&] {
    make_room();
    auto made = std::make_shared<View>(window, spec.f1);
    made->process<F1>(window->window_.key());
    return made;
  });
  for (const ViewSpec::Stage& f2 : spec.f2) {
    view = view->views_.find_or_make(f2, [&] {
      make_room();
      auto made = std::make_shared<View>(view, f2);
      made->process<F2>(view->key());
      return made;
    });
  }
  return view;
}

void Views::add(const History::Arrival& arrival) {
  windows_.for_each([&](SharedWindow& window) { window.add(arrival); });
}

void Views::publish(Time now) {
  windows_.for_each([&](SharedWindow& window) { window.publish(now); });
}

void Views::finish() {
  windows_.for_each([](SharedWindow& window) { window.finish(); });
}

void Views::abandon() {
  windows_.for_each(
      [](SharedWindow& window) { window.failure_ = "the stream has started again."; });
  windows_ = {};
}

Views::Census Views::census() {
  Census census;
  windows_.for_each([&](SharedWindow& window) {
    ++census.windows;
    census.bytes += window.window_.bytes();
    window.views_.for_each([&](View& view) { census.views += view.count(); });
  });
  return census;
}

}  // namespace ldv::server
