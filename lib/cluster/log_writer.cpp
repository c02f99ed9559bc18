#include "cluster/log_writer.h"

#include <chrono>
#include <utility>

#include "cluster/keys.h"

namespace ldv::cluster {
namespace {

constexpr std::chrono::milliseconds kPause(250);
constexpr std::chrono::seconds kLastChance(2);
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
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kLastChance, [&] { return waiting_ == 0 || failure_; });
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
  if (waiting_ == 0) return;
  const auto message = [&] {
    return "stopped with " + std::to_string(waiting_) + " readings not acknowledged.";
  };
  tally_.drop("undelivered", message, waiting_);
}

void LogWriter::begin(Content content) {
  if (thread_.joinable()) return;
  content_ = content;
  thread_ = std::thread([this] { run(); });
}

void LogWriter::write(std::shared_ptr<const ReadingBatch> batch) {
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return content_.live || bytes_ < options_.max_bytes; });
  if (batch->size() == 0) return;
  if (content_.live && bytes_ >= options_.max_bytes) {
    lock.unlock();
    const auto message = [] { return "dropping readings: more than max-bytes wait for NATS."; };
    return tally_.drop("over-max-bytes", message, batch->size());
  }
  bytes_ += bytes_of(*batch);
  waiting_ += batch->size();
  queue_.push_back(std::move(batch));
  changed_.notify_all();
}

void LogWriter::drain() {
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return !thread_.joinable() || (opened_ && waiting_ == 0); });
}

void LogWriter::set_interrupted(bool interrupted) {
  const std::scoped_lock lock(mutex_);
  interrupted_ = interrupted;
  changed_.notify_all();
}

void LogWriter::wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& done) {
  while (!failure_ && !interrupted_ && !done()) {
    const auto moved = [&, before = waiting_] {
      return failure_ || interrupted_ || done() || waiting_ < before;
    };
    if (!changed_.wait_for(lock, std::chrono::duration<double>(options_.drain_timeout), moved)) {
      throw Error(Error::Kind::kWrite,
                  std::to_string(waiting_) +
                      " readings were not acknowledged within drain-timeout: " + trouble_);
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

void LogWriter::run() {
  try {
    persist([&] { open(); });
    for (;;) send(take());
  } catch (const Stopped&) {
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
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
      (opened_ && found.partitions != layout_.partitions)) {
    throw Error(Error::Kind::kSetting,
                "the stream " + options_.stream +
                    " was made with partitions=" + std::to_string(found.partitions) +
                    ", which cannot change. Choose another stream.");
  }
  layout_ = found;
  const std::scoped_lock lock(mutex_);
  opened_ = true;
  changed_.notify_all();
}

std::vector<std::shared_ptr<const ReadingBatch>> LogWriter::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
  if (stopping_) throw Stopped();
  std::vector<std::shared_ptr<const ReadingBatch>> batches;
  for (std::size_t bytes = 0; !queue_.empty() && bytes < kBytesAtATime; queue_.pop_front()) {
    bytes += bytes_of(*batches.emplace_back(queue_.front()));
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

  const std::scoped_lock lock(mutex_);
  for (const auto& batch : batches) bytes_ -= bytes_of(*batch);
  changed_.notify_all();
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
  const std::scoped_lock lock(mutex_);
  waiting_ -= sent.readings;
  changed_.notify_all();
}

void LogWriter::persist(const std::function<void()>& attempt) {
  for (;;) {
    try {
      return attempt();
    } catch (const Outage& outage) {
      tally_.drop("failed-attempt", [&] { return outage.what() + std::string("; trying again."); });
      connection_.move_on();
      std::unique_lock lock(mutex_);
      trouble_ = outage.what();
      if (changed_.wait_for(lock, kPause, [&] { return stopping_; })) throw Stopped();
    }
  }
}

}  // namespace ldv::cluster
