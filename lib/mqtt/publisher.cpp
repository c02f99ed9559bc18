#include "mqtt/publisher.h"

#include <algorithm>

namespace ldv::mqtt {
namespace {

constexpr std::size_t kMostInFlight = 20;

std::size_t bytes_of(const alert::Message& message) {
  constexpr std::size_t kOverhead = 250;
  return kOverhead + 3 * message.topic.size() + message.body.size();
}

}  // namespace

Publisher::Publisher(const BrokerSpec& broker, const std::string& status_topic,
                     alert::Outbox& outbox, Tally& tally)
    : outbox_(outbox), tally_(tally), connection_(broker, status_topic, *this) {
  connection_.start();
}

// The state goes first, then what was never acknowledged, then what is new.
void Publisher::on_connected() {
  std::deque<Flight> again;
  for (const alert::Message& message : retained_) again.push_back({message});
  for (std::deque<Flight>* flights : {&in_flight_, &again_}) {
    for (Flight& flight : *flights) {
      if (flight.from_outbox) again.push_back(std::move(flight));
    }
  }
  in_flight_.clear();
  again_ = std::move(again);
}

void Publisher::on_trouble(const char* cause, const std::string& trouble) {
  outbox_.report(cause, trouble);
}

void Publisher::on_turn() {
  while (in_flight_.size() < kMostInFlight) {
    if (again_.empty()) {
      auto message = outbox_.take();
      if (!message) return;
      again_.push_back({std::move(*message), true});
    }
    Flight flight = std::move(again_.front());
    again_.pop_front();
    const alert::Message& message = flight.message;
    if (const auto id = connection_.publish(message.topic, message.body, message.retain)) {
      flight.id = *id;
      in_flight_.push_back(std::move(flight));
    } else if (flight.from_outbox) {
      tally_.drop("rejected",
                  [] { return "a message is dropped: its topic is empty or too long."; });
      outbox_.settle();
    }
  }
}

void Publisher::on_published(int id) {
  const auto flight = std::ranges::find(in_flight_, id, &Flight::id);
  if (flight == in_flight_.end()) return;
  if (flight->from_outbox) {
    if (flight->message.retain) remember(std::move(flight->message));
    tally_.count("sent");
    outbox_.settle();
  }
  in_flight_.erase(flight);
}

void Publisher::remember(alert::Message message) {
  const auto forget = [this](std::list<alert::Message>::iterator place) {
    retained_bytes_ -= bytes_of(*place);
    by_topic_.erase(place->topic);
    retained_.erase(place);
  };
  if (const auto known = by_topic_.find(message.topic); known != by_topic_.end())
    forget(known->second);
  retained_bytes_ += bytes_of(message);
  const auto place = retained_.insert(retained_.end(), std::move(message));
  by_topic_.emplace(place->topic, place);
  while (retained_bytes_ > alert::Backlog::kMostBytes) forget(retained_.begin());
}

}  // namespace ldv::mqtt
