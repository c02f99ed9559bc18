#include "tests/lib/format/parsed.h"

#include <map>

#include "core/error.h"
#include "format/json/json_text.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

void append_attributes(std::string& out, AttributesView attributes) {
  std::multimap<std::string_view, Value> sorted;
  for (const auto& [name, value] : attributes) sorted.emplace(name, value);
  for (const auto& [name, value] : sorted) {
    append_json_value(out.append(" ").append(name).append(":"), value);
  }
}

void append_reading(std::string& out, const Reading& reading) {
  out += reading.source;
  if (reading.seq != kNoSeq) out += " #" + std::to_string(reading.seq);
  if (reading.time != kNoTime) append_seconds(out += " @", reading.time);
  if (!is_absent(reading.value)) append_json_value(out += " =", reading.value);
  append_attributes(out, reading.attributes);
  out += '\n';
}

void append_instant(std::string& out, Time time, std::span<const RowChange> changes) {
  std::map<std::string_view, const RowChange*> sorted;
  for (const RowChange& change : changes) sorted[change.row.source.view()] = &change;
  append_seconds(out += '@', time);
  for (const auto& [source, change] : sorted) {
    out.append(change->removed ? " -" : " ").append(source);
    if (change->removed) continue;
    append_number(out += '=', change->row.value);
    if (change->row.stamp != kNoTime) append_seconds(out += '@', change->row.stamp);
    append_attributes(out, change->row.attributes.view());
  }
  out += '\n';
}

std::string outcome(std::string_view bytes, std::size_t piece, const ParseOptions& options,
                    bool live) {
  try {
    const Parsed parsed = parse_in_pieces(bytes, piece, options, live);
    return parsed.text() + parsed.warnings + test::show(parsed.counts);
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::string Parsed::text() const {
  std::string out;
  for (const ReadingBatch& batch : readings) {
    for (std::size_t i = 0; i < batch.size(); ++i) append_reading(out, batch[i]);
  }
  for (const ViewBatch& batch : views) {
    for (std::size_t i = 0; i < batch.instants.size(); ++i) {
      append_instant(out, batch.instants[i].time, batch.changes_at(i));
    }
  }
  return out;
}

Parsed parse_in_pieces(std::string_view bytes, std::size_t piece, const ParseOptions& options,
                       bool live) {
  Parsed parsed;
  Tally tally([&](const std::string& warning) { parsed.warnings += warning + "\n"; });
  Parser parser(options, live, tally,
                {[&](ReadingBatch batch) { parsed.readings.push_back(std::move(batch)); },
                 [&](ViewBatch batch) { parsed.views.push_back(std::move(batch)); }});
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    // A copy of its own, so that the sanitizer sees any use of it after the call.
    const std::vector<char> copy(bytes.begin() + at,
                                 bytes.begin() + std::min(at + piece, bytes.size()));
    parser.read({copy.data(), copy.size()});
  }
  parser.finish();
  parsed.counts = tally.counts();
  return parsed;
}

Parsed parse(std::string_view bytes, const ParseOptions& options, bool live) {
  const std::string whole = outcome(bytes, bytes.size(), options, live);
  for (const std::size_t piece : {1, 5, 61}) EXPECT_EQ(outcome(bytes, piece, options, live), whole);
  return parse_in_pieces(bytes, bytes.size(), options, live);
}

}  // namespace ldv::format
