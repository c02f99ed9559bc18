#include "mqtt/publisher.h"

#include <algorithm>

#include "core/clock.h"
#include "format/record.h"

namespace ldv::mqtt {
namespace {

constexpr std::size_t kMostInFlight = 20;
constexpr int kMostHangUps = 3;
// A broker queues only so much for a subscriber, Mosquitto 1,000 messages, and drops the rest.
constexpr Time kAnnouncementPause = kSecond / 250;

std::size_t hash_of(const delivery::Message& message) {
  return std::hash<std::string>()(message.topic + '\0' + message.body);
}

std::size_t bytes_of(const delivery::Message& message) {
  constexpr std::size_t kOverhead = 250;
  return kOverhead + 3 * message.topic.size() + message.body.size();
}

}  // namespace

Publisher::Publisher(const BrokerSpec& broker, const std::string& status_topic,
                     std::string discovery_prefix, delivery::Outbox& outbox, Tally& tally)
    : status_topic_(status_topic),
      discovery_prefix_(std::move(discovery_prefix)),
      outbox_(outbox),
      tally_(tally),
      connection_(broker, status_topic, *this) {
  connection_.start();
}

// The state goes first, then what was never acknowledged, then what is new.
void Publisher::on_connected() {
  if (!discovery_prefix_.empty()) connection_.subscribe(discovery_prefix_ + "/status");
  for (const Flight& flight : in_flight_) {
    suspects_[hash_of(flight.message)] += in_flight_.size() == 1 ? 1 : 0;
  }
  std::deque<Flight> again;
  for (const delivery::Message& message : retained_) again.push_back({message});
  for (std::deque<Flight>* flights : {&in_flight_, &again_}) {
    for (Flight& flight : *flights) {
      if (flight.from_outbox) again.push_back(std::move(flight));
    }
  }
  in_flight_.clear();
  again_ = std::move(again);
}

void Publisher::on_trouble(Counter cause, const std::string& trouble) {
  outbox_.report(cause, trouble);
}

Time Publisher::on_turn() {
  if (!to_announce_.empty() && again_.empty() && steady_now() >= announce_at_) announce_next();
  while (in_flight_.size() < kMostInFlight) {
    if (again_.empty()) {
      auto message = outbox_.take();
      if (!message) break;
      again_.push_back({std::move(*message), true});
    }
    if (!in_flight_.empty() && (is_suspect(in_flight_.front()) || is_suspect(again_.front())))
      break;
    send(std::move(again_.front()));
    again_.pop_front();
  }
  return to_announce_.empty() ? kNever : kAnnouncementPause;
}

// Home Assistant has started, and has got only a part of the retained messages if there are many.
// It subscribes to a device's states once it has the configuration, so all of those go first.
void Publisher::on_message(std::string_view /*topic*/, std::string_view payload) {
  if (payload != "online") return;
  to_announce_.clear();
  for (const std::string& prefix : {discovery_prefix_ + '/', status_topic_ + '/'}) {
    for (const delivery::Message& message : retained_) {
      if (message.topic.starts_with(prefix)) to_announce_.push_back(message.topic);
    }
    to_announce_.push_back(status_topic_);
  }
}

void Publisher::announce_next() {
  const std::string topic = std::move(to_announce_.front());
  to_announce_.pop_front();
  // It catches up on a late turn or two, and never in a burst.
  announce_at_ = std::max(announce_at_, steady_now() - 2 * kAnnouncementPause) + kAnnouncementPause;
  const auto is_newer = [&](const Flight& flight) { return flight.message.topic == topic; };
  if (topic == status_topic_) {
    again_.push_back({{.topic = topic, .body = "online", .retain = true}});
  } else if (by_topic_.contains(topic) && std::ranges::none_of(in_flight_, is_newer)) {
    again_.push_back({*by_topic_.at(topic)});
  }
}

void Publisher::send(Flight flight) {
  const delivery::Message& message = flight.message;
  const bool suspect = is_suspect(flight);
  if (suspect && suspects_[hash_of(message)] == kMostHangUps) {
    return reject(flight,
                  "the broker hangs up on it. It may be too large, or its topic forbidden.");
  }
  const auto id = connection_.publish(message.topic, message.body, message.retain,
                                      suspect || !flight.from_outbox || message.is_alert);
  if (!id) return reject(flight, "its topic is empty or too long.");
  flight.id = *id;
  in_flight_.push_back(std::move(flight));
}

void Publisher::reject(const Flight& flight, const char* reason) {
  tally_.drop("rejected", [&] {
    return "a message on " + format::excerpt(flight.message.topic) + " is dropped: " + reason;
  });
  suspects_.erase(hash_of(flight.message));
  flight.from_outbox ? outbox_.settle(flight.message) : forget(flight.message.topic);
}

bool Publisher::is_suspect(const Flight& flight) const {
  return !suspects_.empty() && suspects_.contains(hash_of(flight.message));
}

void Publisher::on_published(int id) {
  const auto flight = std::ranges::find(in_flight_, id, &Flight::id);
  if (flight == in_flight_.end()) return;
  if (!suspects_.empty()) suspects_.erase(hash_of(flight->message));
  if (flight->from_outbox) {
    tally_.count("sent");
    outbox_.settle(flight->message);
    if (flight->message.retain) remember(std::move(flight->message));
  }
  in_flight_.erase(flight);
}

void Publisher::remember(delivery::Message message) {
  forget(message.topic);
  if (message.body.empty()) return;  // That has the broker forget it too.
  message.on_settled = nullptr;
  retained_bytes_ += bytes_of(message);
  const auto place = retained_.insert(retained_.end(), std::move(message));
  by_topic_.emplace(place->topic, place);
  while (retained_bytes_ > delivery::Backlog::kMostBytes) forget(retained_.front().topic);
}

void Publisher::forget(const std::string& topic) {
  const auto known = by_topic_.extract(topic);
  if (!known) return;
  retained_bytes_ -= bytes_of(*known.mapped());
  retained_.erase(known.mapped());
}

}  // namespace ldv::mqtt
