#include "view/attributes.h"

#include <cstring>

#include "core/name_set.h"

// An attribute is packed as its name, a tag, and the payload that the tag calls for. Text is a
// length, seven bits to a byte, and then the bytes.
namespace ldv {
namespace {

constexpr char kNull = '0';
constexpr char kFalse = 'f';
constexpr char kTrue = 't';
constexpr char kNumber = 'n';
constexpr char kText = 's';

constexpr unsigned kMore = 0x80;

void put_text(std::string& out, std::string_view text) {
  std::size_t size = text.size();
  for (; size >= kMore; size >>= 7) out += static_cast<char>(size | kMore);
  out += static_cast<char>(size);
  out += text;
}

std::string_view take(std::string_view& in, std::size_t size) {
  const std::string_view taken(in.data(), size);
  in.remove_prefix(size);
  return taken;
}

std::string_view take_text(std::string_view& in) {
  std::size_t size = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(take(in, 1)[0]);
    size |= std::size_t{byte & (kMore - 1)} << shift;
    if (byte < kMore) return take(in, size);
  }
}

// In place, since copying a value that was just written in parts stalls the processor.
void take_value(std::string_view& in, Value& value) {
  const char tag = take(in, 1)[0];
  if (tag == kNumber) {
    std::memcpy(&value.emplace<double>(), take(in, sizeof(double)).data(), sizeof(double));
  } else if (tag == kText) {
    value = take_text(in);
  } else if (tag == kNull) {
    value = Null();
  } else {
    value = tag == kTrue;
  }
}

}  // namespace

// These run for each attribute of each reading, and a unity build would inline too little in them.
[[gnu::flatten]] AttributesView::Iterator& AttributesView::Iterator::operator++() {
  done_ = rest_.empty();
  if (!done_) {
    attribute_.name = take_text(rest_);
    take_value(rest_, attribute_.value);
  }
  return *this;
}

[[gnu::flatten]] std::optional<Value> AttributesView::find(std::string_view name) const {
  for (const Attribute& attribute : *this) {
    if (attribute.name == name) return attribute.value;
  }
  return std::nullopt;
}

[[gnu::flatten]] AttributesBuilder& AttributesBuilder::add(std::string_view name,
                                                           const Value& value) {
  put_text(packed_, name);
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    packed_ += kText;
    put_text(packed_, *text);
  } else if (const auto* number = std::get_if<double>(&value)) {
    packed_ += kNumber;
    packed_.append(reinterpret_cast<const char*>(number), sizeof *number);
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    packed_ += *flag ? kTrue : kFalse;
  } else {
    packed_ += kNull;
  }
  return *this;
}

AttributesBuilder& AttributesBuilder::add_missing(AttributesView others) {
  packed_.reserve(packed_.size() + others.packed().size());  // So that the names stay in place.
  NameSet own;
  for (const auto& attribute : view()) own.insert(attribute.name);
  for (const auto& [name, value] : others) {
    if (!own.contains(name)) add(name, value);
  }
  return *this;
}

}  // namespace ldv
