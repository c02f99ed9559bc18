// ldvwebhooksink POSTs each reading, or each change of a view, in order, and retries.
//
// The body is JSON, or comes from `template` or `preset`. While the receiver is away, messages
// wait: beyond `max-queued` a recording is held up, and in a live stream old ones give way to later
// ones on the same source. The end of the stream waits for what is left, up to `drain-timeout`, and
// `state-dir` keeps the rest for the next run. Alerts never give way, and an ldvalert that has a
// `state-dir` keeps them until they are delivered.
//
//   gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv ! ldvcongestion ! ldvwindow ! ldvf1 op=current
//     ! ldvalert ! ldvwebhooksink uri=https://example.org/hook template="Jam at {name}"

#include "alert/picture_posts.h"
#include "alert/webhook.h"
#include "alert/webhook_bodies.h"
#include "delivery/items.h"
#include "elements/alert/delivery_sink.h"
#include "elements/alert/elements.h"
#include "elements/base/picture_query.h"

namespace ldv::gst {
namespace {

using alert::Preset;

// With more messages than this waiting, pictures would take too much memory and time.
constexpr std::size_t kMostWaitingPictures = 100;

struct WebhookSettings : DeliverySettings, alert::BodySpec {
  std::string uri;
  std::string headers;
  std::string ca_file;
  double timeout = 10;
  std::string state_dir;
  bool attach_picture = false;
};

class WebhookSink : public Configured<DeliverySink, WebhookSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<WebhookSink>& type) {
    type.metadata("Webhook", "Sink/Network", "POSTs each reading, or each change of a view");
    type.property("uri", &Settings::uri, "The HTTP or HTTPS address to POST to");
    type.property("template", &Settings::body_template,
                  "The body, with fields as in {name}, escaped for its content type. Unset: JSON");
    type.property("clear-template", &Settings::clear_template,
                  "The body when an alert is cleared, or a row leaves the view. Unset: template");
    type.property("stopped-template", &Settings::stopped_template,
                  "The body for any alert of the topic stopped. Unset: the preset's, or template");
    type.property("no-data-template", &Settings::no_data_template,
                  "The body when an alert's source has no data. Unset: template");
    type.choice("preset", &Settings::preset, "LdvWebhookPreset",
                {{Preset::kNone, "none", "JSON, or the templates"},
                 {Preset::kSlack, "slack", "A Slack incoming webhook"},
                 {Preset::kDiscord, "discord", "A Discord webhook"},
                 {Preset::kNtfy, "ntfy", "A topic of ntfy"},
                 {Preset::kTelegram, "telegram", "A Telegram bot's sendMessage?chat_id=..."},
                 {Preset::kTeams, "teams", "A Microsoft Teams workflow or incoming webhook"}},
                "Ready bodies. A template that is plain text then gives their words");
    type.property("content-type", &Settings::content_type,
                  "Of the body. Unset: JSON if the template looks like it, else plain text");
    type.property("picture-uri", &Settings::picture_uri,
                  "Adds the field picture, as in http://host:8080/api/sources/{source}/picture");
    type.property("attach-picture", &Settings::attach_picture,
                  "Whether a raised alert brings its picture from an ldvcongestion upstream, with "
                  "the presets discord, ntfy and telegram");
    type.property("headers", &Settings::headers,
                  "Extra HTTP headers, as \"Name: value | Name: value\"");
    type.property("ca-file", &Settings::ca_file,
                  "A PEM file of authorities to trust instead of the system's");
    type.property("timeout", &Settings::timeout, kPositiveDuration,
                  "Seconds that a request has to finish");
    type.property("state-dir", &Settings::state_dir,
                  "A folder that keeps undelivered messages for the next run");
    DeliverySettings::describe(type, {"failed-attempt", "state-not-read", "state-not-saved"});
  }

  void start() override {
    const Settings now = settings();
    http::Request request{.url = now.uri,
                          .headers = http::parse_headers(now.headers),
                          .timeout = from_seconds(now.timeout),
                          .max_bytes = 1U << 20U};
    alert::BodySpec body = now;
    std::erase_if(request.headers, [&](const std::string& header) {
      constexpr std::string_view kName = "content-type:";
      if (g_ascii_strncasecmp(header.c_str(), kName.data(), kName.size()) != 0) return false;
      body.content_type = header.substr(kName.size());
      return true;
    });
    bodies_.emplace(body, now.uri);
    request.headers.push_back("Content-Type: " + bodies_->content_type());
    std::optional<StateFile> file;
    if (!now.state_dir.empty()) file.emplace(now.state_dir, "ldvwebhooksink", name(), tally());
    waiting_ = &open(now, "webhook", now.uri + now.body_template + now.headers, file.has_value());
    webhook_.emplace(std::move(request), now.preset, http::TlsOptions{.ca_file = now.ca_file},
                     std::move(file), *waiting_, tally());
    attaches_ = now.attach_picture && takes_pictures(now.preset);
    if (attaches_) ask_to_keep_pictures(sink_pad());
  }

  void stop() override {
    close();
    webhook_.reset();
  }

 private:
  void on_reading(const Reading& reading) override {
    delivery::Message message{.subject = delivery::subject_of(reading),
                              .body = bodies_->body_of(reading)};
    if (attaches_ && alert::state_of(reading) == alert::State::kRaised &&
        waiting_->unsettled() < kMostWaitingPictures) {
      message.picture = std::make_shared<const std::string>(ask_for_picture(sink_pad(), reading));
    }
    send(std::move(message), reading);
  }

  void on_change(const Notification& change) override {
    if (bodies_->has_template()) {
      delivery::for_each_row(change, [this](const Reading& row) { on_reading(row); });
    } else {
      send({.change = std::make_shared<delivery::ViewChange>(delivery::ViewChange{change})});
    }
  }

  delivery::Outbox* waiting_ = nullptr;
  bool attaches_ = false;
  std::optional<alert::WebhookBodies> bodies_;
  std::optional<alert::Webhook> webhook_;
};

}  // namespace

bool register_webhook_sink(GstPlugin* plugin) {
  return register_element<WebhookSink>(plugin, "ldvwebhooksink", "GstLdvWebhookSink");
}

}  // namespace ldv::gst
