// Readings from the messages on an MQTT topic.
#pragma once

#include "core/blocking_queue.h"
#include "format/parser.h"
#include "mqtt/connection.h"

namespace ldv::mqtt {

// A message is a document in any format that the parser reads. If it is a bare number, or a JSON
// object that names no source, its topic is the source.
class Subscriber : private Connection::Listener {
 public:
  Subscriber(const BrokerSpec& broker, std::string filter, const format::ParseOptions& options,
             Tally& tally);

  // Waits for readings. Nothing while it is interrupted.
  std::optional<ReadingBatch> take();
  void set_interrupted(bool interrupted) { readings_.set_interrupted(interrupted); }

 private:
  void on_connected() override { connection_.subscribe(filter_); }
  void on_trouble(Counter cause, const std::string& trouble) override;
  void on_message(std::string_view topic, std::string_view payload) override;
  void read(std::string_view topic, std::string_view payload);
  void add(const ReadingBatch& batch);
  format::Receiver receiver();

  std::string filter_;
  Tally& tally_;
  bool names_source_;
  std::string encoding_;
  // Fields are chosen once for a stream, so messages that name no source have their own parser.
  Tally unheard_;
  format::Parser parser_;
  format::Parser topic_parser_;

  BlockingQueue<ReadingsBuilder> readings_;
  Connection connection_;
};

}  // namespace ldv::mqtt
