// Feeds, brokers and channels, as they were declared.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/time.h"
#include "store/record_type.h"

namespace ldv::channel {

enum class Thing { kType, kDataset, kFeed, kBroker, kChannel };

// In lower case.
constexpr const char* name_of(Thing thing) {
  constexpr const char* kNames[] = {"type", "dataset", "feed", "broker", "channel"};
  return kNames[static_cast<int>(thing)];
}

// What follows WITH. Numbers and booleans are held as they were written.
using Options = std::map<std::string, std::string, std::less<>>;
using Arguments = std::vector<store::Cell>;

struct Feed {
  std::int64_t id = 0;
  std::string name;
  Options options;
  std::string dataset;  // Empty until it is connected.
  bool started = false;
};

struct Broker {
  std::int64_t id = 0;
  std::string name;
  std::string uri;
  Options options;
};

struct Parameter {
  // What the channel's body does with it, which tells a form how to read what people type.
  enum class Use { kAny, kText, kNumber, kLatitude, kLongitude, kDistance };

  std::string name;
  Use use = Use::kAny;
};

struct Channel {
  std::int64_t id = 0;
  std::string name;
  bool continuous = true;
  bool push = true;
  std::vector<Parameter> parameters;
  Time period = 0;
  std::string description;
  std::string body;
  Time last_run = kNoTime;
};

}  // namespace ldv::channel
