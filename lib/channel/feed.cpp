#include "channel/feed.h"

#include "channel/declarations.h"
#include "channel/feed_settings.h"
#include "core/clock.h"
#include "format/json/json_stream.h"
#include "format/json/json_writer.h"
#include "format/output.h"
#include "format/text_decoder.h"

namespace ldv::channel {
namespace {

constexpr std::size_t kFullTransaction = 50'000;
constexpr Time kLongestWait = kSecond / 4;

}  // namespace

// Reads objects, and arrays of them.
class FeedServer::Client : public Stream, format::JsonStream::Reader {
 public:
  Client(FeedServer& server, Haul& haul) : server_(server), haul_(haul) {}

  bool read(std::string_view bytes) override {
    const std::size_t before = haul_.rows.size();
    read(bytes, false);
    return haul_.rows.size() > before;
  }

  void finish() override {
    read({}, true);
    while (!server_.commit_streamed()) {
      if (server_.stop_.stop_requested())
        throw Error(Error::Kind::kWrite, "its records are not stored.");
    }
  }

  bool acknowledges() const override { return true; }

  void read(std::string_view bytes, bool last) { json_.read(text_.decode(bytes, last), last); }

 private:
  bool on_value(const format::Node& root, std::uint64_t line) override {
    if (root.children.empty()) return false;  // Neither [] nor {} holds anything to store.
    if (!root.children[0].listed) return add(root, line);
    for (const format::Node& record : root.children) add(record, line + record.line - 1);
    return false;
  }

  void on_record(const format::Record& record) override { add(record.fields, record.line); }

  void on_reject(Counter /*cause*/, const std::string& message) override {
    if (haul_.refused++ == 0) haul_.first_refusal = message;
  }

  template <typename Record>
  bool add(const Record& record, std::uint64_t line) {
    try {
      haul_.rows.push_back(store::fit(server_.layout_.type, record));
      return true;
    } catch (const store::Misfit& misfit) {
      on_reject("misfit", "the record on " + format::at_line(line) + " " + misfit.what());
      return false;
    }
  }

  FeedServer& server_;
  Haul& haul_;
  format::TextDecoder text_{{.encoding = server_.encoding_}};
  format::JsonStream json_{*this};
};

FeedServer::FeedServer(const std::string& path, const Feed& feed, const Endpoint& endpoint,
                       Reporter& reporter)
    : database_(open_durably(path)),
      id_(feed.id),
      encoding_(read_feed_settings(feed.options).encoding),
      dataset_(
          require_named(database_, Thing::kDataset, store::list_datasets(database_), feed.dataset)),
      layout_(store::layout_of(database_, dataset_)),
      writer_(database_, dataset_, layout_),
      reporter_(reporter),
      tally_([&reporter](const std::string& message) { reporter.warn(message); }),
      port_(endpoint.host, endpoint.port, *this, tally_) {}

void FeedServer::serve(const std::stop_token& stop) {
  stop_ = stop;
  const std::stop_callback wake(stop, [this] { port_.wake(); });
  while (!stop.stop_requested()) {
    port_.serve(true);
    const Time end = steady_now() + kLongestWait;
    while (streamed_.rows.size() < kFullTransaction && steady_now() < end && port_.serve(false)) {
    }
    while (!commit_streamed() && !stop.stop_requested()) {
    }
  }
}

std::unique_ptr<http::Recipient::Stream> FeedServer::open_stream() {
  return std::make_unique<Client>(*this, streamed_);
}

std::string FeedServer::take_post(std::string_view body) {
  Haul haul;
  Client(*this, haul).read(body, true);
  format::Json answer = format::Json::object();
  answer.add("records", haul.rows.size()).add("refused", haul.refused);
  const std::string refusal = haul.first_refusal;
  const bool all_refused = haul.rows.empty() && haul.refused > 0;
  commit(streamed_);  // They came first.
  commit(haul);
  if (all_refused) throw Error(Error::Kind::kInput, refusal);
  if (!refusal.empty()) answer.add("warning", refusal);
  return answer.text();
}

void FeedServer::commit(Haul& haul) {
  if (haul.rows.empty() && haul.refused == 0) return;
  store::Transaction transaction(database_);
  writer_.write(haul.rows);
  store::Statement(database_,
                   "UPDATE ldv_feeds SET stored = stored + ?, refused = refused + ?, "
                   "last_refusal = coalesce(nullif(?, ''), last_refusal) WHERE id = ?")
      .with(std::int64_t{std::ssize(haul.rows)}, haul.refused, haul.first_refusal, id_)
      .run();
  transaction.commit();
  reporter_.recover();
  if (haul.refused > 0) {
    tally_.drop("refused", [&] {
      return haul.first_refusal + " Such records are left out, and counted in ldv_feeds.";
    });
  }
  haul.rows.clear();
  haul.refused = 0;
  haul.first_refusal.clear();
}

// After a failure it pauses, and returns false.
bool FeedServer::commit_streamed() {
  try {
    commit(streamed_);
    return true;
  } catch (const Error& error) {
    reporter_.fail(std::string(error.what()) + " Clients wait meanwhile.");
    g_usleep(kLongestWait);
    return false;
  }
}

}  // namespace ldv::channel
