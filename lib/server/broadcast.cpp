#include "server/broadcast.h"

#include <algorithm>
#include <unordered_map>

#include "format/json/notification.h"
#include "view/shifted.h"

namespace ldv::server {
namespace {

// A client that joins a broadcast gets the copy that the others have, which may be off by their
// delta. So it gets a broadcast of its own, until that would cost too much.
constexpr int kMaxAlikeBroadcasts = 4;
constexpr std::size_t kKeptBufferBytes = 4096;

std::shared_ptr<Broadcast> broadcast_for(const std::shared_ptr<View>& view, double delta,
                                         const std::string& attributes) {
  int number = 0;
  while (delta > 0 && number + 1 < kMaxAlikeBroadcasts &&
         view->broadcasts().find({delta, attributes, number})) {
    ++number;
  }
  return view->broadcasts().find_or_make({delta, attributes, number}, [&] {
    return std::make_shared<Broadcast>(
        view, Tolerance{.delta = delta, .attributes = AttributeChoice(attributes)});
  });
}

}  // namespace

// A notification as JSON, with a place for each client's own `seq`.
struct Subscription::Event {
  Event(Notification notification, const AttributeChoice& attributes) {
    notification.seq = 0;
    format::append_notification(json, notification, attributes);
    seq_at = json.find(":0,\"set\"") + 1;
  }

  std::string json;
  std::size_t seq_at;
};

// With an endless interval the notifier gathers changes until it is told to finish.
Broadcast::Broadcast(std::shared_ptr<View> view, const Tolerance& tolerance)
    : view_(std::move(view)),
      notifier_({.tolerance = tolerance, .min_interval = kMaxTime},
                [this](const Notification& notification) {
                  rows_.reset();
                  if (subscribers_.empty()) return;
                  const Subscription::Event event(shifted(notification, view_->correction()),
                                                  notifier_.spec().tolerance.attributes);
                  for (Subscription* subscriber : subscribers_) {
                    if (!subscriber->left_at_) subscriber->add(event);
                  }
                }) {
  process(view_->key());
}

void Broadcast::flush() {
  if (notifier_.next_due() == kNever) return;
  for (Subscription* subscriber : subscribers_) {
    if (!subscriber->left_at_ && !subscriber->unsent().empty()) subscriber->left_at_ = rows();
  }
  notifier_.finish();
}

const Broadcast::Rows& Broadcast::rows() {
  if (!rows_) rows_ = std::make_shared<const std::vector<Row>>(notifier_.client_rows());
  return rows_;
}

Subscription::Subscription(const std::shared_ptr<View>& view, double delta,
                           const std::string& attributes)
    : broadcast_(broadcast_for(view, delta, attributes)) {
  broadcast_->flush();
  catch_up({});
  broadcast_->subscribers_.push_back(this);
}

Subscription::~Subscription() { std::erase(broadcast_->subscribers_, this); }

void Subscription::mark_sent(std::size_t bytes) {
  written_ += bytes;
  if (written_ < output_.size()) return;
  written_ = 0;
  output_.clear();
  if (output_.capacity() > kKeptBufferBytes) output_.shrink_to_fit();
  if (const Broadcast::Rows had = std::exchange(left_at_, nullptr)) catch_up(*had);
}

void Subscription::keep_alive() {
  if (output_.empty()) output_ = ":\n\n";
}

void Subscription::add(const Event& event) {
  output_.append("data: ")
      .append(event.json, 0, event.seq_at)
      .append(std::to_string(++seq_))
      .append(event.json, event.seq_at + 1)
      .append("\n\n");
}

void Subscription::catch_up(const std::vector<Row>& had) {
  const AttributeChoice& attributes = broadcast_->notifier_.spec().tolerance.attributes;
  std::unordered_map<std::string_view, const Row*> old_rows;
  for (const Row& row : had) old_rows.emplace(row.source.view(), &row);

  Notification difference{
      .time = shifted(broadcast_->notifier_.now(), broadcast_->view_->correction())};
  for (const Row& row : *broadcast_->rows()) {
    const auto old = old_rows.extract(row.source.view());
    if (!old || old.mapped()->value != row.value ||
        attributes.differs(old.mapped()->attributes, row.attributes)) {
      difference.set.push_back(row);
    }
  }
  for (const auto& [name, row] : old_rows) difference.removed.push_back(row->source);
  std::ranges::sort(difference.removed, {}, &SharedText::view);
  if (seq_ == 0 || !difference.set.empty() || !difference.removed.empty()) {
    add(Event(std::move(difference), attributes));
  }
}

}  // namespace ldv::server
