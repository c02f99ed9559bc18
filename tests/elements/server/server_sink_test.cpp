#include <future>

#include "elements/base/streams.h"
#include "http/http_client.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

class Serving : public test::Pipeline {
 public:
  explicit Serving(const std::string& source =
                       "appsrc name=in caps=application/x-ldv-readings,timing=receipt format=time "
                       "is-live=true")
      : Pipeline(source + " ! ldvserversink name=out port=0") {}

  void send(double value) const {
    const std::uint64_t before = stat("out", "readings");
    ReadingsBuilder builder;
    builder.add({.source = "a", .value = value});
    push("in", to_buffer(builder.take()));
    while (stat("out", "readings") == before) get("healthz");
  }

  http::Response get(const std::string& path, http::Request request = {}) const {
    gchar* uri = nullptr;
    g_object_get((*this)["out"], "uri", &uri, nullptr);
    request.url = uri + path;
    g_free(uri);
    request.timeout = 200 * kSecond;
    return http::HttpClient().fetch(std::move(request));
  }

  std::string rows(const std::string& query) const {
    const std::string body = get("api/view?" + query).body;
    return body.substr(body.find('['));
  }

  // All that an event stream says, if `then` is called once it has begun.
  http::Response events(std::function<void()> then) const {
    return get("api/view/events", {.on_data = [&](http::Response&) {
                 if (then) std::exchange(then, nullptr)();
                 return http::Progress::kWaiting;
               }});
  }
};

TEST(readings_expire_by_the_pipelines_clock) {
  Serving serving;
  GstTestClock* clock = serving.use_test_clock();
  serving.request(GST_STATE_PLAYING);
  serving.send(1);
  serving.reach(GST_STATE_PLAYING);
  gst_test_clock_advance_time(clock, 100 * GST_SECOND);
  serving.send(2);
  gst_test_clock_advance_time(clock, 599 * GST_SECOND);
  EXPECT_EQ(serving.rows("f1=sum"), "[{\"source\":\"a\",\"value\":2}]}\n");
  gst_test_clock_advance_time(clock, GST_SECOND);
  EXPECT_EQ(serving.rows("f1=sum"), "[]}\n");
}

TEST(health_fails_while_the_source_is_held_up_and_not_while_it_is_silent) {
  std::promise<void> held;
  Serving serving("ldvappsrc name=in");
  GstTestClock* clock = serving.use_test_clock();
  serving.reach(GST_STATE_PLAYING);
  gst_test_clock_advance_time(clock, 9999 * GST_SECOND);
  EXPECT_EQ(serving.get("healthz").status, 200);

  const auto pad = own(gst_element_get_static_pad(serving["in"], "src"));
  const GstPadProbeCallback on_held = [](GstPad*, GstPadProbeInfo*, gpointer promise) {
    static_cast<std::promise<void>*>(promise)->set_value();
    return GST_PAD_PROBE_OK;
  };
  const gulong probe = gst_pad_add_probe(
      pad.get(), static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER),
      on_held, &held, nullptr);
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(serving["in"], "push-reading",
                        own(gst_structure_from_string("r,source=a,value=1", nullptr)).get(), &flow);
  held.get_future().wait();
  gst_test_clock_advance_time(clock, 20 * GST_SECOND);
  EXPECT_EQ(serving.get("healthz").status, 200);
  gst_test_clock_advance_time(clock, GST_SECOND);
  EXPECT(serving.get("healthz").body.find("have stalled") != std::string::npos);
  gst_pad_remove_probe(pad.get(), probe);
  while (serving.get("healthz").status != 200) {
  }
}

TEST(stopping_ends_the_event_streams_and_it_starts_afresh) {
  Serving serving;
  for (int run = 1; run <= 3; ++run) {
    serving.request(GST_STATE_PLAYING);
    serving.send(run);
    const http::Response events = serving.events([&] { serving.reach(GST_STATE_NULL); });
    EXPECT_EQ(events.error, "");
    EXPECT(events.body.find("\"value\":" + std::to_string(run) + '}') != std::string::npos);
  }
}

TEST(a_flush_ends_the_event_streams_and_forgets_the_readings) {
  Serving serving;
  serving.request(GST_STATE_PLAYING);
  serving.send(1);
  const auto pad = own(gst_element_get_static_pad(serving["out"], "sink"));
  const http::Response events = serving.events([&] {
    gst_pad_send_event(pad.get(), gst_event_new_flush_start());
    gst_pad_send_event(pad.get(), gst_event_new_flush_stop(TRUE));
  });
  EXPECT_EQ(events.error, "");
  EXPECT_EQ(serving.rows(""), "[]}\n");
}

}  // namespace
}  // namespace ldv::gst
