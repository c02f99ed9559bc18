#include "cluster/log_reader.h"

#include <glib.h>

#include <utility>

#include "core/clock.h"
#include "core/value.h"
#include "format/json/json_writer.h"

namespace ldv::cluster {
namespace {

constexpr Time kSlice = kSecond / 10;
constexpr Time kPullLasts = kSecond;
constexpr std::uint64_t kMessagesAPull = 64;
constexpr int kMostDoubts = 16;
constexpr Time kWritersKept = 86'400 * kSecond;
constexpr Time kCheckEvery = 3 * kSecond;
// The server forgets a consumer that is not pulled from, which is how ours are cleaned up.
constexpr Time kForgottenAfter = 30 * kSecond;

ReaderOptions checked(ReaderOptions options) {
  check_name(options.stream, "stream");
  return options;
}

}  // namespace

LogReader::LogReader(ReaderOptions options, Tally& tally)
    : options_(checked(std::move(options))),
      tally_(tally),
      since_(std::max<Time>(g_get_real_time() - from_seconds(options_.rewind), kSecond)),
      connection_(options_) {
  try {
    look_up();
  } catch (const Outage& outage) {
    recover(outage);
  }
}

std::optional<LogReader::Entry> LogReader::next() {
  try {
    if (consumer_ || open()) return receive();
  } catch (const Outage& outage) {
    recover(outage);
  }
  g_usleep(kSlice);
  return std::nullopt;
}

void LogReader::recover(const Outage& outage) {
  tally_.drop("failed-attempt", [&] { return outage.what() + std::string("; trying again."); });
  consumer_.reset();
  connection_.move_on();
}

std::optional<LogState> LogReader::look_up() {
  const auto state = find_log(connection_, options_.stream);
  missing_ = !state;
  if (!state) return state;
  if (options_.partition >= static_cast<int>(state->layout.partitions)) {
    throw Error(Error::Kind::kSetting,
                "the stream " + options_.stream + " was made with partitions=" +
                    std::to_string(state->layout.partitions) + ", so it has no partition " +
                    std::to_string(options_.partition) + ". They count from 0.");
  }
  // Nodes date a stream differently, so it takes both to tell that it has been made anew.
  if (layout_ && state->created != created_ && state->last + 1 < next_) {
    next_ = 1;
    seen_until_ = 0;
    writers_.clear();
    consumer_.reset();
  }
  if (!layout_ && options_.rewind == 0 && next_ == 0) next_ = state->last + 1;
  layout_ = state->layout;
  created_ = state->created;
  return state;
}

bool LogReader::open() {
  if (missing_ && !layout_) next_ = 1;
  const auto state = look_up();
  if (!state) return false;
  if (next_ > 0 && state->first > next_) {
    const auto message = [] { return "messages left the stream before they could be read."; };
    tally_.drop("missed-messages", message, state->first - next_);
    next_ = state->first;
  }
  const std::string subject = state->layout.subject(options_.stream, options_.partition);
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.DeliverPolicy = next_ > 0 ? js_DeliverByStartSequence : js_DeliverByStartTime;
  config.OptStartSeq = next_;
  config.OptStartTime = next_ > 0 ? 0 : since_ * 1000;
  config.FilterSubject = options_.partition >= 0 ? subject.c_str() : nullptr;
  config.AckPolicy = js_AckNone;
  config.InactiveThreshold = kForgottenAfter * 1000;
  config.MemoryStorage = true;
  jsConsumerInfo* made = nullptr;
  const natsStatus status = js_AddConsumer(&made, connection_.jetstream(), options_.stream.c_str(),
                                           &config, nullptr, nullptr);
  const Handle<jsConsumerInfo> info(made);
  check(status, "read the stream " + options_.stream);

  const std::string inbox = "_INBOX." + unique_name();
  consumer_ =
      Consumer{.inbox = connection_.subscribe(inbox),
               .inbox_subject = inbox,
               .pull_subject = "$JS.API.CONSUMER.MSG.NEXT." + options_.stream + '.' + info->Name,
               .checked_at = steady_now(),
               .drained = info->NumPending == 0};
  if (next_ == 0) next_ = info->Delivered.Stream + 1;
  return true;
}

// Not the library's Fetch, which holds messages back until it has them all.
void LogReader::pull() {
  const std::string request =
      format::Json::object().add("batch", kMessagesAPull).add("expires", kPullLasts * 1000).text();
  connection_.publish(Message(consumer_->pull_subject, request, consumer_->inbox_subject));
  consumer_->wanted = kMessagesAPull;
  consumer_->heard_at = steady_now();
}

std::optional<LogReader::Entry> LogReader::receive() {
  Consumer& consumer = *consumer_;
  if (consumer.wanted == 0) pull();
  auto message = consumer.inbox.next(kSlice);
  if (!message) return on_idle();
  consumer.heard_at = steady_now();
  if (message->reply().empty()) {
    if (message->header("Status") != "408") throw Outage("the server has dropped our consumer");
    consumer.wanted = 0;
    return on_idle();
  }

  jsMsgMetaData* found = nullptr;
  check(natsMsg_GetMetaData(&found, message->get()), "read a message's place in the stream");
  const Handle<jsMsgMetaData> place(found);
  if (place->Sequence.Consumer != ++consumer.delivered)
    throw Outage("a message was lost on its way");
  --consumer.wanted;
  consumer.drained = place->NumPending == 0;
  if (place->Sequence.Stream < next_) return std::nullopt;
  next_ = place->Sequence.Stream + 1;
  const Time time = place->Timestamp / 1000;
  if (!is_next(*message, place->Sequence.Stream, time)) return std::nullopt;
  return Entry{std::move(message), time, consumer.drained};
}

// A writer sends a message until it is acknowledged, and only then the next.
bool LogReader::is_next(const Message& message, std::uint64_t sequence, Time time) {
  const auto number = parse_number(message.header(kNumberHeader));
  if (!number) return sequence >= seen_until_;
  if (time >= forget_at_) {
    std::erase_if(writers_,
                  [&](const auto& entry) { return entry.second.heard_at < time - kWritersKept; });
    forget_at_ = time + kWritersKept;
  }
  Writer& writer = writers_[std::string(message.header(kWriterHeader))];
  if (*number <= writer.number) return tally_.count("repeats"), false;
  if (writer.number > 0 && *number > writer.number + 1) {
    if (++writer.doubts < kMostDoubts) {
      // The next consumer is likely to be on another node.
      seen_until_ = std::max(seen_until_, std::exchange(next_, writer.sequence + 1));
      consumer_.reset();
      return false;
    }
    tally_.drop("missed-messages", [] { return "a message is missing on every node."; });
  }
  writer = {*number, sequence, time};
  return true;
}

// Whether a message for us is overdue, given that the stream had reached `last` a while ago.
bool LogReader::is_behind(std::uint64_t last) {
  if (last < next_) return false;
  if (options_.partition < 0) return true;
  natsMsg* found = nullptr;
  const natsStatus status = js_GetLastMsg(
      &found, connection_.jetstream(), options_.stream.c_str(),
      layout_->subject(options_.stream, options_.partition).c_str(), nullptr, nullptr);
  const Message newest(found);
  if (status != NATS_NOT_FOUND) check(status, "look into the stream " + options_.stream);
  if (found != nullptr && natsMsg_GetSequence(found) >= next_) {
    // One that has only just come may be on its way, unless that was said the last time too.
    return std::exchange(consumer_->suspected_at, next_) == next_;
  }
  next_ = last + 1;
  return false;
}

// Silence may also mean that the consumer's node has died, or has been cut off and gets nothing
// new.
std::optional<LogReader::Entry> LogReader::on_idle() {
  const Time now = steady_now();
  if (now > consumer_->heard_at + kPullLasts + Connection::kTimeout) {
    throw Outage("the stream " + options_.stream + " has stopped answering");
  }
  if (consumer_->wanted == 0 && now > consumer_->checked_at + kCheckEvery) {
    const auto state = look_up();
    if (!state || !consumer_) return consumer_.reset(), std::nullopt;
    if (is_behind(consumer_->last_at_check)) throw Outage("a node has fallen behind its stream");
    consumer_->checked_at = now;
    consumer_->last_at_check = state->last;
  }
  return consumer_->drained ? std::optional(Entry()) : std::nullopt;
}

}  // namespace ldv::cluster
