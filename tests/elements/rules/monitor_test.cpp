// The monitor's own test: each mistake of a deliberately wrong element is found.
#include "tests/elements/rules/monitor.h"

#include <utility>

#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

struct WrongSettings {
  std::string mistake;
};

// Passes video on, and makes one mistake.
class Wrong : public Configured<Filter, WrongSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Wrong>& type) {
    type.metadata("Wrong", "Filter", "Breaks a rule");
    type.sink_pad("video/x-raw");
    type.src_pad("video/x-raw");
    type.property("mistake", &Settings::mistake, "Which");
  }

 private:
  bool makes(const std::string& mistake) const { return settings().mistake == mistake; }
  bool send(GstEvent* event) { return gst_pad_push_event(outlet().pad(), event); }

  void on_caps(GstCaps* /*caps*/) override {}

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    buffer = own(gst_buffer_make_writable(buffer.release()));
    if (makes("silent-error")) return GST_FLOW_ERROR;
    if (makes("discont")) GST_BUFFER_FLAG_UNSET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    if (makes("timestamp")) GST_BUFFER_PTS(buffer.get()) = 0;
    if (makes("leak") && leaked_ == nullptr) leaked_ = gst_buffer_new();
    const GstFlowReturn flow = gst_pad_push(outlet().pad(), buffer.release());
    if (held_) send(held_.release());
    return makes("flow") ? GST_FLOW_OK : flow;
  }

  bool on_event(Handle<GstEvent> event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    event = own(gst_event_make_writable(event.release()));
    if (makes(std::string("lose-") + gst_event_type_get_name(type))) return true;
    if (makes(std::string("renumber-") + gst_event_type_get_name(type))) {
      gst_event_set_seqnum(event.get(), gst_util_seqnum_next());
    }
    if (makes("group") && type == GST_EVENT_STREAM_START) {
      gst_event_set_group_id(event.get(), gst_util_group_id_next());
    }
    if (makes("caps") && type == GST_EVENT_CAPS) {
      return send(gst_event_new_caps(own(gst_caps_new_empty_simple("text/plain")).get()));
    }
    if (makes("hold") && type == GST_EVENT_CUSTOM_DOWNSTREAM) {
      held_ = std::move(event);
      return true;
    }
    if (makes("flush-twice") && type == GST_EVENT_FLUSH_START) send(gst_event_ref(event.get()));
    return send(event.release());
  }

  Handle<GstEvent> held_;
  static inline GstBuffer* leaked_ = nullptr;
};

std::string breaches_of(const std::string& mistake, const std::string& sink = "fakesink") {
  register_element<Wrong>(nullptr, "ldvwrong", "GstLdvWrong");
  // GStreamer itself warns of some of these.
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  const auto scenario = [](test::Pipeline& pipeline) {
    pipeline.reach(GST_STATE_PAUSED);
    gst_element_seek(pipeline.gst(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                     GST_SECOND, GST_SEEK_TYPE_SET, 2 * GST_SECOND);
    pipeline.run();
  };
  return test::show(test::monitor(
      "videotestsrc ! video/x-raw,width=16,height=16 ! ldvwrong name=w mistake=" + mistake + " ! " +
          sink,
      [&](test::Pipeline& pipeline) {
        try {
          scenario(pipeline);
        } catch (const std::runtime_error& error) {
          test::set_context(mistake + ": " + error.what());
        }
      }));
}

TEST(an_element_that_makes_no_mistake_passes) { EXPECT_EQ(breaches_of("none"), ""); }

TEST(each_mistake_is_found) {
  for (const auto& [mistake, breach] : std::initializer_list<std::pair<const char*, const char*>>{
           {"lose-stream-start", "w.src: caps before stream-start"},
           {"lose-caps", "w.src: a segment before caps"},
           {"lose-segment", "w.src: data before a segment"},
           {"lose-segment", "w.src: the end before a segment"},
           {"lose-custom-downstream", "w.src: an event was lost"},
           {"hold", "w.src: data overtook an event"},
           {"renumber-custom-downstream", "w.src: events out of order"},
           {"renumber-segment", "w.src: a segment with the wrong seqnum"},
           {"renumber-flush-stop", "w.src: a flush with the wrong seqnum"},
           {"renumber-eos", "w.src: an end with the wrong seqnum"},
           {"flush-twice", "w.src: flushes are not in pairs"},
           {"group", "w.src: not the input's group id"},
           {"caps", "w.src: caps outside the template"},
           {"discont", "w.src: no DISCONT"},
           {"timestamp", "w.src: a timestamp outside the segment"},
           {"silent-error", "w.sink: an error with no message"}}) {
    const std::string found = breaches_of(mistake);
    test::set_context(std::string(mistake) + " gives " + found);
    EXPECT(found.find(breach) != std::string::npos);
  }
}

TEST(a_swallowed_failure_is_found) {
  EXPECT_EQ(breaches_of("flow", "identity error-after=3 ! fakesink"),
            "[w.sink: downstream's failure was not returned]");
}

TEST(a_leak_is_found) { EXPECT_EQ(breaches_of("leak"), "[leaked GstBuffer]"); }

}  // namespace
}  // namespace ldv::gst
