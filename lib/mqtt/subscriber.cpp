#include "mqtt/subscriber.h"

#include "core/error.h"
#include "core/text.h"
#include "format/json/json_text.h"
#include "format/record.h"
#include "format/text_decoder.h"

namespace ldv::mqtt {
namespace {

constexpr std::size_t kMostWaiting = 200'000;

format::ParseOptions by_source(format::ParseOptions options) {
  options.source_field = "source";
  options.encoding.clear();  // It is given UTF-8.
  return options;
}

}  // namespace

Subscriber::Subscriber(const BrokerSpec& broker, std::string filter,
                       const format::ParseOptions& options, Tally& tally)
    : filter_(std::move(filter)),
      tally_(tally),
      names_source_(!options.source_field.empty()),
      encoding_(options.encoding),
      parser_(options, false, unheard_, receiver()),
      topic_parser_(by_source(options), false, unheard_, receiver()),
      connection_(broker, "", *this) {
  check_filter("topic", filter_);
  connection_.start();
}

std::optional<ReadingBatch> Subscriber::take() {
  auto queue = readings_.lock();
  if (!queue.wait([&] { return queue->size() > 0; })) return std::nullopt;
  return queue->take();
}

void Subscriber::on_trouble(Counter cause, const std::string& trouble) {
  tally_.drop(cause, [&] { return trouble + ". It is tried again."; });
}

void Subscriber::on_message(std::string_view topic, std::string_view payload) {
  if (trim(payload).empty()) return;  // It only removes a retained message.
  tally_.count("messages");
  const auto complain = [&](const std::string& problem) {
    tally_.drop("bad-message", [&] { return "a message on " + format::excerpt(topic) + problem; });
  };
  try {
    unheard_.clear();
    read(topic, payload);
    for (const auto& [cause, count] : unheard_.counts())
      complain(std::string(" has a part that is skipped: ") + cause.name());
  } catch (const std::exception& error) {
    complain(std::string(" is skipped: ") + error.what());
  }
}

void Subscriber::read(std::string_view topic, std::string_view payload) {
  const std::string_view text = trim(payload);
  if (const auto number = parse_number(text)) {
    ReadingsBuilder one;
    one.add({.source = topic, .value = *number});
    return add(one.take());
  }
  try {
    parser_.read_document(payload);
  } catch (const Error&) {
    if (names_source_ || !text.starts_with('{') || unheard_["no-source"] == 0) throw;
    unheard_.clear();
    std::string named = "{\"source\":";
    format::append_json_string(named, topic);
    topic_parser_.read_document(
        named.append(",").append(format::decode_text(text.substr(1), encoding_)));
  }
}

void Subscriber::add(const ReadingBatch& batch) {
  if (const auto queue = readings_.lock(); queue->size() < kMostWaiting) {
    for (std::size_t i = 0; i < batch.size(); ++i) queue->add(batch[i]);
    return;
  }
  tally_.drop(
      "overflow", [] { return "the pipeline is not keeping up, so readings are lost."; },
      batch.size());
}

format::Receiver Subscriber::receiver() {
  return {[this](const ReadingBatch& batch) { add(batch); },
          [](const ViewBatch&) {
            throw Error(
                Error::Kind::kInput,
                "it holds a view, not readings. Publish a view's rows with {source} in the topic.");
          }};
}

}  // namespace ldv::mqtt
