// What an encoder writes, the parser reads back; and no change to it does any harm.
#include <bit>
#include <random>

#include "core/error.h"
#include "format/binary/binary_frame.h"
#include "format/encoder.h"
#include "format/formats.h"
#include "format/view_steps.h"
#include "tests/lib/format/parsed.h"
#include "tests/support/test.h"

namespace ldv::format {
namespace {

const std::vector<std::string> kFormats = {"json", "csv", "binary"};
const std::vector<std::string> kTexts = {
    "a",    "007",  "1.50",      "1,5",    "-3",    "=1+1",   "@x",      "+",
    " =2",  "'",    "'=",        "''7",    "'tis",  "true",   "N/A",     "a,b",
    "a;=b", "\"",   "a\nb",      "\r\n",   " a ",   "\t",     "Töölö",   "🚗",
    "\\",   "null", "{\"a\":1}", "=\"7\"", "1 000", "source", "a\u00A0", "sep=;"};
const std::vector<std::string> kNames = {"topic", "a.b",       "stamp", "change", "=n", "x,y",
                                         " pad",  "ldv:extra", "with",  "007",    "set"};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {
    test::set_context("seed " + std::to_string(seed));
  }

  std::size_t below(std::size_t count) { return random_() % count; }
  const std::string& text() { return kTexts[below(kTexts.size())]; }
  Time time() { return static_cast<Time>(below(4'000'000'000'000'000)) - kSecond; }

  double number() {
    const double any = std::bit_cast<double>(random_());
    if (below(3) == 0 && std::isfinite(any)) return any;
    return below(4) == 0 ? static_cast<double>(below(1ULL << 56U))
                         : (static_cast<double>(below(20'000)) - 5000) / 1000;
  }

  AttributesBuilder attributes() {
    AttributesBuilder attributes;
    for (const std::string& name : kNames) {
      const std::vector<Value> values = {Null(), below(2) == 0, number(), text(), text(), ""};
      if (below(4) == 0) attributes.add(name, values[below(values.size())]);
    }
    return attributes;
  }

  Parsed readings() {
    Parsed made;
    ReadingsBuilder builder;
    for (int i = 0; i < 40; ++i) {
      AttributesBuilder extra = attributes();
      const std::vector<double> values = {number(), number(), kNullValue, kNoValue};
      const double value = values[below(values.size())];
      if (is_absent(value) && below(2) == 0) extra.add("value", below(2) == 0 ? "N/A" : "=open");
      builder.add({text(), below(2) == 0 ? kNoSeq : static_cast<std::int64_t>(random_()),
                   below(5) == 0 ? kNoTime : time(), value, extra.view()});
      if (below(8) == 0 || i == 39) made.readings.push_back(builder.take());
    }
    return made;
  }

  Parsed view() {
    Parsed made;
    ViewWriter writer;
    for (Time now = 0; now < 20 * kSecond; now += kSecond) {
      for (std::size_t i = below(4); i > 0; --i) writer.remove(text());
      for (std::size_t i = below(3) + 1; i > 0; --i) {
        const std::vector<Time> stamps = {now, now, time(), kNoTime};
        writer.set({SharedText(text()), number(), stamps[below(4)], attributes().build()});
      }
      writer.close_instant(now);
      if (below(3) == 0) made.views.push_back(writer.take());
    }
    made.views.push_back(writer.take());
    made.views.push_back(writer.key());
    return made;
  }

 private:
  std::mt19937_64 random_;
};

std::string encode(const Parsed& stream, const std::string& format, bool live,
                   Time key_interval = 0) {
  const auto encoder = entry_of(format_named(format)).make_encoder();
  ViewSteps steps(key_interval);
  std::string bytes;
  for (const ReadingBatch& batch : stream.readings) {
    encoder->write(batch, bytes);
    if (live) encoder->flush(bytes);
  }
  for (const ViewBatch& batch : stream.views) {
    for (const ViewStep& step : steps.follow(batch)) encoder->write(step, bytes);
    if (live) encoder->flush(bytes);
  }
  encoder->flush(bytes);
  return bytes;
}

// The rows at the end, as a parser that was given `bytes` holds them.
std::string final_rows(std::string_view bytes, const std::string& format) {
  Tally tally;
  Parser parser({.format = format_named(format)}, true, tally, {{}, [](const ViewBatch&) {}});
  parser.read_document(bytes);
  return Parsed{.views = {parser.key().value_or(ViewBatch())}}.text();
}

TEST(readings_read_back_the_same) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Parsed stream = Dice(seed).readings();
    for (const std::string& format : kFormats) {
      const Parsed back = parse(encode(stream, format, seed % 2 == 0), {}, seed % 3 == 0);
      EXPECT_EQ(back.text() + back.warnings, stream.text());
    }
  }
}

TEST(views_read_back_the_same_with_or_without_keys) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Parsed stream = Dice(seed).view();
    std::vector<std::string> encoded;
    encoded.reserve(kFormats.size());
    for (const std::string& format : kFormats) {
      encoded.push_back(encode(stream, format, seed % 2 == 0, seed % 3 * 2 * kSecond));
    }
    stream.views.pop_back();
    for (const std::string& bytes : encoded) {
      const Parsed back = parse(bytes, {}, seed % 5 == 0);
      EXPECT_EQ(back.text() + back.warnings, stream.text());
    }
  }
}

TEST(a_receiver_that_joins_late_has_the_view_from_the_next_key) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const Parsed stream = dice.view();
    for (const char* format : {"json", "binary"}) {
      const std::string keyed = encode(stream, format, true, 5 * kSecond);
      // Not at a row's own bracket, where nothing tells it from a reading.
      const std::size_t start = keyed.find_first_not_of("[{", dice.below(keyed.size() / 3));
      EXPECT_EQ(final_rows(keyed.substr(start), format),
                Parsed{.views = {stream.views.back()}}.text());
    }
  }
  EXPECT_ERROR(read(R"({"time":1,"seq":7,"set":[],"removed":["a"]})"), "key-interval");
}

TEST(a_view_that_starts_afresh_is_written_as_a_key) {
  Parsed stream;
  for (const char* source : {"a", "b"}) {
    ViewWriter writer;
    writer.set({SharedText(source), 1, 0});
    writer.close_instant(0);
    stream.views.push_back(writer.take());
  }
  EXPECT_EQ(encode(stream, "json", false),
            R"({"time":0,"seq":1,"set":[{"source":"a","value":1}],"removed":[]})"
            "\n"
            R"({"time":0,"seq":2,"key":true,"set":[{"source":"b","value":1}],"removed":["a"]})"
            "\n");
}

TEST(frames_of_different_senders_may_be_mixed) {
  const Parsed first = Dice(1).readings();
  const Parsed second = Dice(2).readings();
  const std::string bytes = encode(first, "binary", true);
  EXPECT_EQ(read(bytes + encode(second, "binary", true) + bytes),
            first.text() + second.text() + first.text());
}

TEST(a_source_keeps_its_id_from_frame_to_frame) {
  Parsed stream;
  ReadingsBuilder builder;
  for (std::size_t i = 0; i < 3 * kMaxFrameReadings; ++i) {
    builder.add({std::to_string(i % 1000), kNoSeq, static_cast<Time>(i), 1});
    if (builder.full()) stream.readings.push_back(builder.take());
  }
  const Parsed back = parse_in_pieces(encode(stream, "binary", false), 100'000);
  EXPECT(back.text() == stream.text());
  EXPECT(back.readings.size() > 1 && back.readings.front().names == back.readings.back().names);
  EXPECT_EQ(back.readings.back().names->size(), 1000U);
}

TEST(damage_costs_only_its_frame) {
  const Parsed stream = Dice(3).readings();
  const std::string good = encode(stream, "binary", false);
  Dice dice(4);
  for (int i = 0; i < 100; ++i) {
    std::string bad = good;
    if (i % 2 == 0) {
      bad[dice.below(i < 50 ? kFrameHeaderBytes : bad.size())] ^= 1 << dice.below(8);
    } else {
      bad.resize(dice.below(bad.size() - 1) + 1);
    }
    const Parsed back = parse_in_pieces(std::string(good).append(bad).append(good), 97);
    EXPECT_EQ(back.text(), stream.text() + stream.text());
    EXPECT_EQ(back.counts.at("bad-frame"), 1U);
  }
}

TEST(a_newer_version_is_refused_by_name) {
  std::string frame = encode(Dice(5).readings(), "binary", false);
  frame[kFrameMagic.size()] = 2;
  const std::uint32_t checksum = frame_checksum(frame.substr(0, 14));
  std::memcpy(&frame[14], &checksum, 2);
  EXPECT_ERROR(read(frame), "version 2");
  EXPECT_ERROR(read(std::string("PK\3\4\0\0 some workbook", 20)), "save a workbook as CSV");
}

// With a checksum that fits, so that the bytes reach the code behind it.
std::string scramble(std::string bytes, bool framed, Dice& dice) {
  constexpr std::string_view kLikely = "\"{}[],:\n\r\\<>/'0-e\x01\x7F\xFF";
  for (std::size_t i = dice.below(4) + 1; i > 0; --i) {
    const std::size_t at = dice.below(dice.below(2) == 0 ? bytes.size() : 200);
    bytes[at] = dice.below(2) == 0 ? kLikely[dice.below(kLikely.size())]
                                   : static_cast<char>(dice.below(256));
  }
  if (!framed) return bytes;
  std::string frame;
  FrameWriter writer(frame, static_cast<FrameType>(bytes[5]));
  writer.put_bytes(std::string_view(bytes).substr(kFrameHeaderBytes));
  writer.finish();
  return frame;
}

TEST(scrambled_input_is_read_or_refused_the_same_however_it_is_cut) {
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 240; ++seed) {
    Dice dice(seed);
    const std::string& format = kFormats[seed % kFormats.size()];
    const Parsed stream = seed % 2 == 0 ? dice.readings() : dice.view();
    std::string bytes = encode(stream, format, false, 100 * kSecond);
    if (format == "binary" && seed % 2 == 1) {
      bytes.resize(std::max<std::size_t>(bytes.find(kFrameMagic, 1), 200));
    }
    try {
      parse(scramble(bytes, format == "binary", dice), {}, seed % 5 == 0);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT(refused > 0 && refused < 200);
}

}  // namespace
}  // namespace ldv::format
