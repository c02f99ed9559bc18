// Every format of ldvparse, with every encoder behind it, and Linear Road's tolls.
#include "format/binary/binary_frame.h"
#include "format/encoder.h"
#include "format/formats.h"
#include "format/parser.h"
#include "format/view_steps.h"
#include "linear_road/stages.h"
#include "tests/fuzz/fuzzer.h"

namespace ldv::fuzz {
namespace {

void read(std::string_view input, const format::ParseOptions& options, bool live) {
  Tally tally([](const std::string& /*warning*/) {});
  const auto encoder = format::formats()[input.size() % 3].make_encoder();
  const auto tolls = linear_road::make_tolls(tally);
  format::ViewSteps steps;
  std::string out;
  const auto on_readings = [&](const ReadingBatch& batch) {
    encoder->write(batch, out);
    tolls->answer(batch);
  };
  const auto on_view = [&](const ViewBatch& batch) {
    for (const format::ViewStep& step : steps.follow(batch)) encoder->write(step, out);
  };
  attempt([&] {
    format::Parser parser(options, live, tally, {on_readings, on_view});
    parser.read(input.substr(0, input.size() / 3));
    parser.read(input.substr(input.size() / 3));
    parser.finish();
    encoder->flush(out);
  });
}

// Or no changed payload would be reached.
std::string with_right_checksums(std::string_view frames) {
  std::string out;
  while (frames.size() >= format::kFrameHeaderBytes) {
    const auto type = static_cast<format::FrameType>(frames[format::kFrameMagic.size() + 1]);
    frames.remove_prefix(format::kFrameHeaderBytes);
    const std::string_view payload = frames.substr(0, frames.find(format::kFrameMagic));
    frames.remove_prefix(payload.size());
    format::FrameWriter frame(out, type);
    frame.put_bytes(payload);
    frame.finish();
  }
  return out;
}

}  // namespace

void take(std::string_view input) {
  if (input.starts_with(format::kFrameMagic)) read(with_right_checksums(input), {}, false);
  read(input, {.sort = input.size() % 4 == 1}, input.size() % 2 == 0);
  read(input, {.layout = format::Layout::kWide, .timezone = "+02:00", .interval = 1}, false);
  read(input, {.format = format::format_named("linear-road")}, false);
}

}  // namespace ldv::fuzz
