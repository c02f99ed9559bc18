#include "intake/listener.h"

#include "format/json/json_writer.h"
#include "format/parser.h"
#include "intake/gathering.h"

namespace ldv::intake {
namespace {

class Client : public http::Recipient::Stream {
 public:
  Client(const format::ParseOptions& options, Tally& tally, ReadingsBuilder& readings)
      : readings_(readings), parser_(options, true, tally, gather_into(readings)) {}

  bool read(std::string_view bytes) override {
    const std::size_t before = readings_.size();
    parser_.read(bytes);
    return readings_.size() > before;
  }

  void finish() override { parser_.finish(); }

 private:
  ReadingsBuilder& readings_;
  format::Parser parser_;
};

format::ParseOptions checked(format::ParseOptions options) {
  format::check_options(options);
  return options;
}

}  // namespace

Listener::Listener(const std::string& host, int port, const format::ParseOptions& options,
                   Tally& tally)
    : options_(checked(options)), tally_(tally), port_(host, port, *this, tally) {}

std::optional<ReadingBatch> Listener::wait() {
  while (readings_.size() == 0 && !interrupted_) port_.serve(true);
  return readings_.size() == 0 ? std::nullopt : std::optional(readings_.take());
}

void Listener::set_interrupted(bool interrupted) {
  interrupted_ = interrupted;
  port_.wake();
}

std::unique_ptr<http::Recipient::Stream> Listener::open_stream() {
  return std::make_unique<Client>(options_, tally_, readings_);
}

std::string Listener::take_post(std::string_view body) {
  std::string warning;
  Tally skipped([&](const std::string& message) {
    if (warning.empty()) warning = message;
  });
  // Nothing of a refused request is taken, so that the client may send it again.
  ReadingsBuilder parsed;
  format::Parser(options_, false, skipped, gather_into(parsed)).read_document(body);
  const ReadingBatch batch = parsed.take();
  gather_into(readings_).on_readings(batch);

  for (const auto& [cause, count] : skipped.counts()) {
    tally_.drop(
        cause, [&] { return "in a POST, " + warning; }, count);
  }
  format::Json json = format::Json::object().add("readings", batch.size());
  if (!warning.empty()) json.add("warning", warning);
  return json.text();
}

}  // namespace ldv::intake
