// What people may ask of an e-mail broker: to subscribe to a channel, or to keep a record.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "channel/form/tables.h"
#include "core/error.h"

namespace ldv::channel::form {

// One value of a request.
struct Input {
  enum class Kind { kAny, kText, kFlag, kNumber, kWhole, kLatitude, kLongitude, kDistance };
  enum class Origin {
    kAsked,
    kMadeUp,     // A key that means nothing. One that is given all the same is used.
    kOwnRecord,  // It is `refers`, in the record of whoever asks.
  };
  // What it means that a value is in none of `known_in`.
  enum class Unknown {
    kFine,
    kSuspect,  // It is refused, unless it is in double quotes.
    kRefused,  // And so is that of another publisher's record.
  };

  Column target;     // The parameter or the field that it is for.
  std::string name;  // In a posted form, and in a mail.
  std::string label;
  Kind kind = Kind::kAny;
  Origin origin = Origin::kAsked;
  std::optional<Column> refers;  // The key of the record that it names.
  std::vector<Column> known_in;
  Unknown unknown = Unknown::kFine;
  bool listed = false;    // The known values may be shown.
  std::string longitude;  // Of a latitude: the name of the input that it makes a place with.

  bool is_asked() const { return origin == Origin::kAsked; }
  bool is_parameter() const { return !target.table; }
  bool is_key() const { return target.table && target.table->has_in_key(target.field); }
  // A new record, or a subscription, cannot do without it.
  bool is_needed() const {
    return is_parameter() || !target.table->layout.type.find(target.field)->optional;
  }
};

// A request has an argument for each input, which is null where nothing was given.
struct Offer {
  enum class Kind {
    kChannel,      // Its parameters, and then the fields of the records that they pick.
    kRecord,       // What is left empty stays as it is.
    kPublication,  // A record, all of which is given, by a publisher who has signed in.
  };

  Kind kind = Kind::kChannel;
  std::string key;  // channel/ID or dataset/ID. It is never used again for another.
  std::string name;
  std::string title;
  std::string description;
  Tables tables;  // In which it keeps a record.
  std::vector<Input> inputs;

  bool is_channel() const { return kind == Kind::kChannel; }
  // Of its form, within the site.
  std::string path() const {
    return (is_channel() ? "channels/" : "datasets/") + http::percent_encode(name);
  }
};

// What is wrong with a request, in words that are fit to be shown to whoever made it.
class Mistakes : public Error {
 public:
  struct Mistake {
    std::string input;  // Its name, or empty.
    std::string text;
  };

  explicit Mistakes(std::vector<Mistake> all)
      : Error(Kind::kInput, joined(all)), all_(std::move(all)) {}
  explicit Mistakes(const std::string& text) : Mistakes(std::vector{Mistake{"", text}}) {}

  const std::vector<Mistake>& all() const { return all_; }

 private:
  static std::string joined(const std::vector<Mistake>& all) {
    std::string text;
    for (const Mistake& one : all) text += (text.empty() ? "" : " ") + one.text;
    return text;
  }

  std::vector<Mistake> all_;
};

}  // namespace ldv::channel::form
