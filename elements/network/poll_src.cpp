// ldvpollsrc: readings from a document or a feed that is fetched again and again.
//
// It is live, and has the properties of ldvparse. An item of an RSS or Atom feed is given once; any
// other document gives all its readings at every poll. A poll that fails is a warning, and polling
// goes on.
//
//   gst-launch-1.0 -q ldvpollsrc uri=https://example.org/stations.json interval=60
//     ! ldvwindow ! ldvf1 ! ldvf2 op=top:5 ! ldvnotifysink
#include <memory>
#include <optional>
#include <utility>

#include "core/blocking_queue.h"
#include "elements/base/live_clock.h"
#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/base/timer.h"
#include "elements/format/parse_properties.h"
#include "elements/network/elements.h"
#include "http/http_client.h"
#include "http/url.h"
#include "intake/poller.h"

namespace ldv::gst {
namespace {

struct PollSettings : format::ParseOptions {
  std::string uri;
  double poll_interval = 30;
  double timeout = 10;
  std::string headers;
};

// One poll goes from the timer, which starts the request, to the client's thread, which leaves the
// answer, to the streaming thread, which reads it and sets the timer. So one at a time uses
// `poller_`.
class PollSrc : public Configured<Source, PollSettings> {
 public:
  explicit PollSrc(GstElement* element) : Configured(element) {
    gst_base_src_set_live(base_src(), TRUE);
  }

  static void describe(ElementClass<PollSrc>& type) {
    type.metadata("Readings poller", "Source/Network",
                  "Takes readings from a document or a feed that it fetches again and again");
    type.src_pad(std::string(kReadingsCaps) + ", timing=receipt");
    type.property("uri", &Settings::uri, "The HTTP or HTTPS address of the document");
    type.property("interval", &Settings::poll_interval, kPositiveDuration, "Seconds between polls");
    type.property("timeout", &Settings::timeout, kPositiveDuration,
                  "Seconds that a request has to finish");
    type.property("headers", &Settings::headers,
                  "Extra request headers, as \"Name: value|Name: value\"");
    describe_parse_properties(type);
    auto causes = parse_causes();
    causes.insert(causes.end(), {"polls", "failed-poll", "bad-document"});
    type.stats("Polls so far, and what has been skipped, by cause", causes);
  }

  void start() override {
    const Settings chosen = settings();
    poller_ = std::make_unique<intake::Poller>(
        http::Request{.url = chosen.uri,
                      .headers = http::parse_headers(chosen.headers),
                      .timeout = from_seconds(chosen.timeout)},
        from_seconds(chosen.poll_interval), chosen, tally());
    client_ = std::make_unique<http::HttpClient>();
    due_ = kNoTime;
    timer_.start();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

  void stop() override {
    timer_.stop();
    client_.reset();
    poller_.reset();
    answer_.lock()->reset();
  }

 private:
  Handle<GstCaps> choose_caps(Handle<GstCaps> /*allowed*/) override {
    return make_caps(kReadingsCaps, Timing::kReceipt);
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    open_stream();
    if (due_ == kNoTime) timer_.set(due_ = LiveClock(gst()).now());
    while (auto response = wait_for_response()) {
      ReadingBatch batch = poller_->take(std::move(*response));
      timer_.set(due_ = poller_->next_poll(due_, LiveClock(gst()).now()));
      if (batch.size() == 0) continue;
      buffer = to_buffer(std::move(batch), running_time());
      return GST_FLOW_OK;
    }
    return GST_FLOW_FLUSHING;
  }

  void poll() {
    log().debug([&] { return "polling " + http::Url::parse(poller_->request().url).server(); });
    client_->fetch(poller_->request(),
                   [this](http::Response response) { *answer_.lock() = std::move(response); });
  }

  std::optional<http::Response> wait_for_response() {
    auto answer = answer_.lock();
    if (!answer.wait([&] { return answer->has_value(); })) return std::nullopt;
    return std::exchange(*answer, std::nullopt);
  }

  void set_unlocked(bool unlocked) override { answer_.set_interrupted(unlocked); }

  std::unique_ptr<intake::Poller> poller_;
  Time due_ = kNoTime;
  BlockingQueue<std::optional<http::Response>> answer_;
  std::unique_ptr<http::HttpClient> client_;
  Timer timer_{*this, [this] { poll(); }};
};

}  // namespace

bool register_poll_src(GstPlugin* plugin) {
  return register_element<PollSrc>(plugin, "ldvpollsrc", "GstLdvPollSrc");
}

}  // namespace ldv::gst
