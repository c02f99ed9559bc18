// Named values, packed into one run of bytes: copying is a memcpy, and comparing a memcmp.
#pragma once

#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "core/shared_text.h"
#include "core/value.h"

namespace ldv {

struct Attribute {
  std::string_view name;
  Value value;
};

// Borrowed attributes, in the order in which they were added. The packing is private to a process:
// it is trusted when read, so it must never come from a file or a socket.
class AttributesView {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view packed) : rest_(packed) { ++*this; }
    const Attribute& operator*() const { return attribute_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return done_; }

   private:
    std::string_view rest_;
    Attribute attribute_;
    bool done_ = false;
  };

  AttributesView() = default;
  explicit AttributesView(std::string_view packed) : packed_(packed) {}

  Iterator begin() const { return Iterator(packed_); }
  static std::default_sentinel_t end() { return {}; }
  bool empty() const { return packed_.empty(); }
  std::optional<Value> find(std::string_view name) const;
  std::string_view packed() const { return packed_; }
  bool operator==(const AttributesView&) const = default;

 private:
  std::string_view packed_;
};

// Owned attributes, immutable and cheap to copy.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(AttributesView view) : packed_(view.packed()) {}

  AttributesView view() const { return AttributesView(packed_.view()); }
  bool operator==(const Attributes&) const = default;

 private:
  SharedText packed_;
};

// Packs attributes. Clear and reuse one, and it stops allocating.
class AttributesBuilder {
 public:
  // The caller sees to it that `name` is new.
  AttributesBuilder& add(std::string_view name, const Value& value);
  // Adds those of `others` whose names are not here yet.
  AttributesBuilder& add_missing(AttributesView others);
  void clear() { packed_.clear(); }

  // Valid until the builder changes.
  AttributesView view() const { return AttributesView(packed_); }
  Attributes build() const { return Attributes(view()); }

 private:
  std::string packed_;
};

}  // namespace ldv
