#include "format/formats.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "format/record.h"
#include "format/text_decoder.h"

namespace ldv::format {
namespace {

constexpr std::size_t kHeadBytes = 4096;

// No two may recognise the same input. What none recognises is CSV.
constexpr std::array<FormatEntry, 5> kFormats = {{
    {"json", "JSON Lines, or JSON documents", "application/x-ndjson", true, recognise_json,
     make_json_decoder, make_json_encoder},
    {"csv", "CSV or TSV", "text/csv", true, nullptr, make_csv_decoder, make_csv_encoder},
    {"binary", "Binary frames of columns", "application/x-ldv-binary", false, recognise_binary,
     make_binary_decoder, make_binary_encoder},
    {"xml", "XML documents, RSS or Atom", "application/xml", true, recognise_xml, make_xml_decoder,
     nullptr},
    {"linear-road", "The input of the Linear Road benchmark", "text/csv", true, nullptr,
     make_linear_road_decoder, nullptr},
}};

}  // namespace

std::span<const FormatEntry> formats() { return kFormats; }

const FormatEntry& entry_of(Format format) { return kFormats.at(static_cast<std::size_t>(format)); }

Format format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &FormatEntry::name);
  if (found == kFormats.end()) {
    throw Error(Error::Kind::kSetting, "there is no format " + excerpt(name) + ".");
  }
  return static_cast<Format>(found - kFormats.begin());
}

std::optional<Format> detect_format(std::string_view bytes, bool last) {
  const bool complete = last || bytes.size() >= kHeadBytes;
  TextDecoder decoder;
  const std::string_view head = decoder.decode(bytes.substr(0, kHeadBytes), complete);
  bool too_early = false;
  for (const FormatEntry& entry : kFormats) {
    const Likeness likeness = entry.recognise == nullptr ? Likeness::kNo : entry.recognise(head);
    if (likeness == Likeness::kYes) return format_named(entry.name);
    too_early = too_early || likeness == Likeness::kTooEarly;
  }
  return too_early && !complete ? std::nullopt : std::optional(format_named("csv"));
}

}  // namespace ldv::format
