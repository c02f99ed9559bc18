#include "cluster/log_writer.h"

#include <utility>

#include "cluster/keys.h"

namespace ldv::cluster {
namespace {

constexpr Time kResendPause = kSecond / 4;
constexpr Time kLastChance = 2 * kSecond;
constexpr std::size_t kBytesAtATime = 4U << 20;

struct Stopped {};

WriterOptions checked(WriterOptions options) {
  check_name(options.stream, "stream");
  return options;
}

}  // namespace

LogWriter::LogWriter(WriterOptions options, Tally& tally)
    : options_(checked(std::move(options))),
      tally_(tally),
      connection_(options_),
      largest_(connection_.largest_payload()),
      packer_(largest_) {}

LogWriter::~LogWriter() {
  if (!thread_.joinable()) return;
  {
    auto queue = queue_.lock();
    queue.wait_uninterrupted([&] { return queue->waiting == 0 || queue->failure; }, kLastChance);
    queue->stopping = true;
  }
  thread_.join();
  const std::size_t left = queue_.lock()->waiting;
  const auto message = [&] {
    return "stopped with " + std::to_string(left) + " readings not acknowledged.";
  };
  if (left > 0) tally_.drop("undelivered", message, left);
}

void LogWriter::begin(Content content) {
  if (thread_.joinable()) return;
  content_ = content;
  thread_ = std::thread([this] { run(); });
}

void LogWriter::write(std::shared_ptr<const ReadingBatch> batch) {
  {
    auto queue = queue_.lock();
    wait(queue, [&] { return content_.live || queue->bytes < options_.max_bytes; });
    if (batch->size() == 0) return;
    if (!content_.live || queue->bytes < options_.max_bytes) {
      queue->bytes += bytes_of(*batch);
      queue->waiting += batch->size();
      return queue->batches.push_back(std::move(batch));
    }
  }
  const auto message = [] { return "dropping readings: more than max-bytes wait for NATS."; };
  tally_.drop("over-max-bytes", message, batch->size());
}

void LogWriter::drain() {
  auto queue = queue_.lock();
  wait(queue, [&] { return !thread_.joinable() || (queue->opened && queue->waiting == 0); });
}

void LogWriter::wait(BlockingQueue<State>::Locked& queue, const std::function<bool()>& done) {
  while (!queue->failure && !queue.interrupted() && !done()) {
    const auto moved = [&, before = queue->waiting] {
      return queue->failure || done() || queue->waiting < before;
    };
    if (!queue.wait(moved, from_seconds(options_.drain_timeout)) && !queue.interrupted()) {
      throw Error(Error::Kind::kWrite,
                  std::to_string(queue->waiting) +
                      " readings were not acknowledged within drain-timeout: " + queue->trouble);
    }
  }
  if (queue->failure) std::rethrow_exception(queue->failure);
}

void LogWriter::run() {
  try {
    persist([&] { open(); });
    for (;;) send(take());
  } catch (const Stopped&) {
  } catch (...) {
    queue_.lock()->failure = std::current_exception();
  }
}

void LogWriter::open() {
  const bool is_view = content_.lease > 0;
  const unsigned wanted = is_view ? 1 : options_.partitions;
  const Layout found =
      make_log(connection_, options_.stream, {is_view, wanted > 0 ? wanted : layout_.partitions},
               options_.replicas, from_seconds(options_.retention))
          .layout;
  found.expect(is_view, options_.stream);
  if ((wanted > 0 && found.partitions != wanted) ||
      (queue_.lock()->opened && found.partitions != layout_.partitions)) {
    throw Error(Error::Kind::kSetting,
                "the stream " + options_.stream +
                    " was made with partitions=" + std::to_string(found.partitions) +
                    ", which cannot change. Choose another stream.");
  }
  layout_ = found;
  queue_.lock()->opened = true;
}

std::vector<std::shared_ptr<const ReadingBatch>> LogWriter::take() {
  auto queue = queue_.lock();
  queue.wait_uninterrupted([&] { return queue->stopping || !queue->batches.empty(); });
  if (queue->stopping) throw Stopped();
  std::vector<std::shared_ptr<const ReadingBatch>> batches;
  for (std::size_t bytes = 0; !queue->batches.empty() && bytes < kBytesAtATime;
       queue->batches.pop_front()) {
    bytes += bytes_of(*batches.emplace_back(queue->batches.front()));
  }
  return batches;
}

void LogWriter::send(const std::vector<std::shared_ptr<const ReadingBatch>>& batches) {
  std::vector<Piece> pieces(layout_.partitions);
  std::vector<unsigned> parts;
  for (const auto& batch : batches) {
    parts.resize(pieces.size() > 1 ? batch->size() : 0);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = hash_of((*batch->names)[batch->sources[i]].view()) % pieces.size();
    }
    for (unsigned part = 0; part < pieces.size(); ++part) {
      const auto add = [&](const std::string& frames, std::size_t readings) {
        if (pieces[part].frames.size() + frames.size() > largest_) publish(part, pieces[part]);
        pieces[part].frames += frames;
        pieces[part].readings += readings;
      };
      const auto in_part = [&](std::size_t i) { return parts[i] == part; };
      parts.empty() ? packer_.pack(*batch, add) : packer_.pack(select(*batch, in_part), add);
    }
  }
  for (unsigned part = 0; part < pieces.size(); ++part) publish(part, pieces[part]);

  const auto queue = queue_.lock();
  for (const auto& batch : batches) queue->bytes -= bytes_of(*batch);
}

void LogWriter::publish(unsigned partition, Piece& piece) {
  const Piece sent = std::exchange(piece, {});
  if (sent.readings == 0) return;
  if (sent.frames.size() > largest_) {
    tally_.drop("too-large",
                [] { return "dropped a reading that is larger than a message may be."; });
  } else {
    Message message(layout_.subject(options_.stream, partition), sent.frames);
    message.with(kWriterHeader, name_ + '.' + std::to_string(partition))
        .with(kNumberHeader, std::to_string(++messages_[partition]));
    if (layout_.is_view) message.with(kLeaseHeader, to_text(to_seconds(content_.lease)));
    bool first = true;
    persist([&] {
      if (!std::exchange(first, false)) open();  // The stream may have been deleted.
      // Without its code, any refusal is an outage: a full disk may be given room.
      check(js_PublishMsg(nullptr, connection_.jetstream(), message.get(), nullptr, nullptr),
            "publish to the stream " + options_.stream);
    });
    tally_.count("sent", sent.readings);
  }
  queue_.lock()->waiting -= sent.readings;
}

void LogWriter::persist(const std::function<void()>& attempt) {
  for (;;) {
    try {
      return attempt();
    } catch (const Outage& outage) {
      tally_.drop("failed-attempt", [&] { return outage.what() + std::string("; trying again."); });
      connection_.move_on();
      auto queue = queue_.lock();
      queue->trouble = outage.what();
      if (queue.wait_uninterrupted([&] { return queue->stopping; }, kResendPause)) throw Stopped();
    }
  }
}

}  // namespace ldv::cluster
