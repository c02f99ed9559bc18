#include "delivery/outbox.h"

namespace ldv::delivery {

using std::chrono::microseconds;

void Outbox::add(Message message) {
  const std::scoped_lock lock(mutex_);
  backlog_.add(std::move(message));
  ++added_;
  changed_.notify_all();
}

template <typename Done>
Outbox::Wait Outbox::wait(Time patience, Time longest, Done done) {
  const auto began = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (!done()) {
    if (interrupted_) return Wait::kInterrupted;
    const auto waited = std::chrono::steady_clock::now() - began;
    if (std::chrono::floor<microseconds>(waited).count() > longest) return Wait::kStalled;
    const std::uint64_t before = settled_;
    const auto has_news = [&] { return settled_ != before || interrupted_ || done(); };
    if (!changed_.wait_for(lock, microseconds(patience), has_news)) return Wait::kStalled;
  }
  return Wait::kDone;
}

Outbox::Wait Outbox::wait_for_room(Time patience) {
  return wait(patience, kNever, [this] { return !backlog_.full(); });
}

Outbox::Wait Outbox::wait_until_settled(Time patience, Time longest) {
  return wait(patience, longest, [this] { return backlog_.size() + taken_ == 0; });
}

void Outbox::set_interrupted(bool interrupted) {
  const std::scoped_lock lock(mutex_);
  interrupted_ = interrupted;
  changed_.notify_all();
}

std::size_t Outbox::unsettled() const {
  const std::scoped_lock lock(mutex_);
  return backlog_.size() + taken_;
}

std::string Outbox::trouble() const {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

std::optional<Message> Outbox::take() {
  const std::scoped_lock lock(mutex_);
  return backlog_.size() > 0 ? std::optional(take_locked()) : std::nullopt;
}

std::optional<Message> Outbox::wait_and_take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_ || backlog_.size() > 0; });
  return closed_ ? std::nullopt : std::optional(take_locked());
}

Message Outbox::take_locked() {
  ++taken_;
  changed_.notify_all();
  return backlog_.take();
}

void Outbox::settle() {
  const std::scoped_lock lock(mutex_);
  --taken_;
  ++settled_;
  trouble_.clear();
  changed_.notify_all();
}

std::vector<Message> Outbox::waiting() const {
  const std::scoped_lock lock(mutex_);
  return backlog_.copy();
}

std::uint64_t Outbox::revision() const {
  const std::scoped_lock lock(mutex_);
  return added_ + settled_;
}

void Outbox::report(Counter cause, const std::string& trouble) {
  {
    const std::scoped_lock lock(mutex_);
    trouble_ = trouble;
  }
  tally_.drop(cause, [&] { return trouble + ". Messages are held, and it is tried again."; });
}

bool Outbox::pause(Time duration) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, microseconds(duration), [this] { return closed_; });
}

void Outbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace ldv::delivery
