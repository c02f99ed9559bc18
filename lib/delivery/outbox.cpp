#include "delivery/outbox.h"

#include "core/clock.h"

namespace ldv::delivery {

void Outbox::add(Message message) {
  const auto queue = queue_.lock();
  queue->backlog.add(std::move(message));
  ++queue->added;
}

Outbox::Wait Outbox::wait(Time patience, Time longest, bool (*is_done)(const State&)) {
  const Time began = steady_now();
  auto queue = queue_.lock();
  while (!is_done(*queue)) {
    if (queue.interrupted()) return Wait::kInterrupted;
    if (steady_now() - began > longest) return Wait::kStalled;
    const auto has_news = [&, before = queue->settled] {
      return queue->settled != before || is_done(*queue);
    };
    if (!queue.wait(has_news, patience) && !queue.interrupted()) return Wait::kStalled;
  }
  return Wait::kDone;
}

Outbox::Wait Outbox::wait_for_room(Time patience) {
  return wait(patience, kNever, [](const State& state) { return !state.backlog.full(); });
}

Outbox::Wait Outbox::wait_until_settled(Time patience, Time longest) {
  return wait(patience, longest, [](const State& state) { return state.unsettled() == 0; });
}

std::size_t Outbox::unsettled() const {
  return queue_.read([](const State& state) { return state.unsettled(); });
}

std::string Outbox::trouble() const {
  return queue_.read([](const State& state) { return state.trouble; });
}

std::optional<Message> Outbox::take() {
  const auto queue = queue_.lock();
  return queue->backlog.size() > 0 ? std::optional(queue->take()) : std::nullopt;
}

std::optional<Message> Outbox::wait_and_take() {
  auto queue = queue_.lock();
  queue.wait_uninterrupted([&] { return queue->closed || queue->backlog.size() > 0; });
  return queue->closed ? std::nullopt : std::optional(queue->take());
}

void Outbox::settle(const Message& message) {
  if (message.on_settled) message.on_settled();
  const auto queue = queue_.lock();
  --queue->taken;
  ++queue->settled;
  queue->trouble.clear();
}

std::vector<Message> Outbox::waiting() const {
  return queue_.read([](const State& state) { return state.backlog.copy(); });
}

std::uint64_t Outbox::revision() const {
  return queue_.read([](const State& state) { return state.added + state.settled; });
}

void Outbox::report(Counter cause, const std::string& trouble) {
  queue_.lock()->trouble = trouble;
  tally_.drop(cause, [&] { return trouble + ". Messages are held, and it is tried again."; });
}

bool Outbox::pause(Time duration) {
  auto queue = queue_.lock();
  return !queue.wait_uninterrupted([&] { return queue->closed; }, duration);
}

}  // namespace ldv::delivery
