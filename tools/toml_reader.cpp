#include "tools/toml_reader.h"

#include <utility>

#include "core/error.h"
#include "core/files.h"
#include "core/value.h"

namespace ldv::tools {
namespace {

constexpr std::size_t kLargestFile = 1U << 20U;

}  // namespace

TomlReader::TomlReader(std::string path, const char* what) : path_(std::move(path)) {
  try {
    root_ = toml::parse(read_input(path_, what, kLargestFile));
  } catch (const toml::parse_error& error) {
    fail(error.source(), error.description());
  }
}

std::string TomlReader::text_of(std::string_view key, const toml::node& node) const {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return to_text(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  fail(node, std::string(key) + " takes one text, number or switch.");
}

void TomlReader::fail(const toml::source_region& place, std::string_view cause) const {
  throw Error(Error::Kind::kSetting, '"' + path_ + "\", line " + std::to_string(place.begin.line) +
                                         ": " + std::string(cause));
}

}  // namespace ldv::tools
