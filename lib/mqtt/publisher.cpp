#include "mqtt/publisher.h"

#include <algorithm>

#include "format/record.h"

namespace ldv::mqtt {
namespace {

constexpr std::size_t kMostInFlight = 20;
constexpr int kMostHangUps = 3;

std::size_t hash_of(const delivery::Message& message) {
  return std::hash<std::string>()(message.topic + '\0' + message.body);
}

std::size_t bytes_of(const delivery::Message& message) {
  constexpr std::size_t kOverhead = 250;
  return kOverhead + 3 * message.topic.size() + message.body.size();
}

}  // namespace

Publisher::Publisher(const BrokerSpec& broker, const std::string& status_topic,
                     delivery::Outbox& outbox, Tally& tally)
    : outbox_(outbox), tally_(tally), connection_(broker, status_topic, *this) {
  connection_.start();
}

// The state goes first, then what was never acknowledged, then what is new.
void Publisher::on_connected() {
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

void Publisher::on_turn() {
  while (in_flight_.size() < kMostInFlight) {
    if (again_.empty()) {
      auto message = outbox_.take();
      if (!message) return;
      again_.push_back({std::move(*message), true});
    }
    if (!in_flight_.empty() && (is_suspect(in_flight_.front()) || is_suspect(again_.front())))
      return;
    send(std::move(again_.front()));
    again_.pop_front();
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
                                      suspect || !flight.from_outbox);
  if (!id) return reject(flight, "its topic is empty or too long.");
  flight.id = *id;
  in_flight_.push_back(std::move(flight));
}

void Publisher::reject(const Flight& flight, const char* reason) {
  tally_.drop("rejected", [&] {
    return "a message on " + format::excerpt(flight.message.topic) + " is dropped: " + reason;
  });
  suspects_.erase(hash_of(flight.message));
  flight.from_outbox ? outbox_.settle() : forget(flight.message.topic);
}

bool Publisher::is_suspect(const Flight& flight) const {
  return !suspects_.empty() && suspects_.contains(hash_of(flight.message));
}

void Publisher::on_published(int id) {
  const auto flight = std::ranges::find(in_flight_, id, &Flight::id);
  if (flight == in_flight_.end()) return;
  if (!suspects_.empty()) suspects_.erase(hash_of(flight->message));
  if (flight->from_outbox) {
    if (flight->message.retain) remember(std::move(flight->message));
    tally_.count("sent");
    outbox_.settle();
  }
  in_flight_.erase(flight);
}

void Publisher::remember(delivery::Message message) {
  forget(message.topic);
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
