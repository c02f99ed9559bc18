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

Value take_value(std::string_view& in) {
  switch (take(in, 1)[0]) {
    case kFalse:
      return false;
    case kTrue:
      return true;
    case kNumber: {
      double number = 0;
      std::memcpy(&number, take(in, sizeof number).data(), sizeof number);
      return number;
    }
    case kText:
      return take_text(in);
    default:
      return Null();
  }
}

}  // namespace

AttributesView::Iterator& AttributesView::Iterator::operator++() {
  done_ = rest_.empty();
  if (!done_) {
    attribute_.name = take_text(rest_);
    attribute_.value = take_value(rest_);
  }
  return *this;
}

std::optional<Value> AttributesView::find(std::string_view name) const {
  for (std::string_view rest = packed_; !rest.empty();) {
    const bool found = take_text(rest) == name;
    const Value value = take_value(rest);
    if (found) return value;
  }
  return std::nullopt;
}

AttributesBuilder& AttributesBuilder::add(std::string_view name, const Value& value) {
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
