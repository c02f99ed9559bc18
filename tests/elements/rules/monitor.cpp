#include "tests/elements/rules/monitor.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "tests/support/test.h"

namespace ldv::test {
namespace {

constexpr const char* kInputKey = "ldv-monitor";

// A serialized event that has come in, and has yet to go out.
struct Owed {
  guint32 seqnum;
  GstClockTime after;  // The last timestamp before it.
  std::thread::id thread;
};

// What a source pad has sent since it was activated.
struct Sent {
  bool stream_start = false;
  Handle<GstCaps> caps;
  std::optional<GstSegment> segment;
  bool needs_discont = true;
  bool flushing = false;
  bool ended = false;
  std::optional<guint32> flush;  // Its seqnum, until the next segment.
  std::deque<Owed> owed;
  std::set<std::thread::id> pushers;
};

// What an element's sink pads have taken since then.
struct Taken {
  std::optional<guint> group;
  std::set<std::pair<GstEventType, guint32>> events;
  GstClockTime last_pts = GST_CLOCK_TIME_NONE;

  // Whether `event` has the seqnum of one of its type, if any has come.
  bool accounts_for(GstEvent* event) const {
    const GstEventType type = GST_EVENT_TYPE(event);
    return events.contains({type, gst_event_get_seqnum(event)}) ||
           std::ranges::none_of(events, [&](const auto& taken) { return taken.first == type; });
  }
};

// What all the elements of a pipeline share.
struct Record {
  std::mutex mutex;  // Guards all below, and every Watch.
  Breaches breaches;
  bool error_posted = false;
  std::size_t buffers = 0;
};

std::optional<guint> group_of(GstEvent* stream_start) {
  guint group = 0;
  return gst_event_parse_group_id(stream_start, &group) ? std::optional(group) : std::nullopt;
}

bool is_owed(GstEvent* event) {
  return GST_EVENT_TYPE(event) == GST_EVENT_CUSTOM_DOWNSTREAM ||
         GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT_DONE;
}

// One element.
class Watch {
 public:
  Watch(GstElement* element, Record& record) : record_(record) {
    constexpr auto kAll = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM |
                                                       GST_PAD_PROBE_TYPE_EVENT_FLUSH);
    for (const GList* item = element->pads; item != nullptr; item = item->next) {
      auto* pad = static_cast<GstPad*>(item->data);
      gst_pad_add_probe(pad, kAll, on_probe, this, nullptr);
      if (GST_PAD_IS_SRC(pad)) {
        outputs_[pad];
        continue;
      }
      // No probe sees a flow return.
      chains_[pad] = std::exchange(GST_PAD_CHAINFUNC(pad), on_chain);
      g_object_set_data(G_OBJECT(pad), kInputKey, this);
    }
  }

  void forget() {
    taken_ = {};
    for (auto& [pad, sent] : outputs_) sent = {};
  }

 private:
  // An element that can have several inputs makes a stream of its own.
  bool passes_stream_on() const {
    return chains_.size() == 1 && g_str_equal(GST_PAD_NAME(chains_.begin()->first), "sink");
  }

  void require(bool holds, GstPad* pad, const char* breach) {
    if (holds) return;
    record_.breaches.insert(std::string(GST_OBJECT_NAME(GST_PAD_PARENT(pad))) + '.' +
                            GST_PAD_NAME(pad) + ": " + breach);
  }

  static GstPadProbeReturn on_probe(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
    auto& self = *static_cast<Watch*>(data);
    const std::scoped_lock lock(self.record_.mutex);
    if (GST_IS_BUFFER(info->data)) {
      ++self.record_.buffers;
      if (GST_PAD_IS_SRC(pad)) self.check_buffer(pad, GST_BUFFER(info->data));
      if (GST_PAD_IS_SINK(pad)) self.taken_.last_pts = GST_BUFFER_PTS(info->data);
    } else if (GST_IS_EVENT(info->data)) {
      if (GST_PAD_IS_SRC(pad)) self.check_event(pad, GST_EVENT(info->data));
      if (GST_PAD_IS_SINK(pad)) self.note_event(GST_EVENT(info->data));
    }
    return GST_PAD_PROBE_OK;
  }

  static GstFlowReturn on_chain(GstPad* pad, GstObject* parent, GstBuffer* buffer) {
    auto& self = *static_cast<Watch*>(g_object_get_data(G_OBJECT(pad), kInputKey));
    const GstFlowReturn flow = self.chains_.at(pad)(pad, parent, buffer);
    self.check_flow(pad, flow);
    if (flow == GST_FLOW_OK) {
      gst_pad_send_event(
          pad, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("mark")));
    }
    return flow;
  }

  void check_flow(GstPad* input, GstFlowReturn flow) {
    const std::scoped_lock lock(record_.mutex);
    require(flow != GST_FLOW_ERROR || record_.error_posted, input, "an error with no message");
    for (auto& [pad, sent] : outputs_) {
      if (sent.pushers.erase(std::this_thread::get_id()) == 0) continue;
      const GstFlowReturn got = GST_PAD_LAST_FLOW_RETURN(pad);
      const bool fatal =
          got <= GST_FLOW_NOT_NEGOTIATED || (got == GST_FLOW_NOT_LINKED && outputs_.size() == 1);
      require(!fatal || flow != GST_FLOW_OK, input, "downstream's failure was not returned");
    }
    const auto is_linked = [](const auto& output) { return GST_PAD_IS_LINKED(output.first); };
    require(flow != GST_FLOW_NOT_LINKED || outputs_.size() == 1 ||
                std::ranges::none_of(outputs_, is_linked),
            input, "not-linked, though a pad is linked");
  }

  void note_event(GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) taken_.group = group_of(event);
    if (!is_owed(event)) {
      taken_.events.emplace(GST_EVENT_TYPE(event), gst_event_get_seqnum(event));
    } else if (passes_stream_on()) {
      for (auto& [pad, sent] : outputs_) {
        sent.owed.push_back(
            {gst_event_get_seqnum(event), taken_.last_pts, std::this_thread::get_id()});
      }
    }
  }

  void check_buffer(GstPad* pad, GstBuffer* buffer) {
    Sent& sent = outputs_.at(pad);
    const GstClockTime pts = GST_BUFFER_PTS(buffer);
    sent.pushers.insert(std::this_thread::get_id());
    if (!GST_PAD_IS_LINKED(pad) || sent.flushing) return;
    require(sent.segment.has_value(), pad, "data before a segment");
    require(!sent.ended, pad, "data after the end");
    require(!std::exchange(sent.needs_discont, false) || GST_BUFFER_IS_DISCONT(buffer), pad,
            "no DISCONT");
    if (sent.segment && GST_CLOCK_TIME_IS_VALID(pts)) {
      const GstClockTime length =
          GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;
      require(
          gst_segment_clip(&*sent.segment, GST_FORMAT_TIME, pts, pts + length, nullptr, nullptr),
          pad, "a timestamp outside the segment");
    }
    if (sent.owed.empty()) return;
    const Owed& first = sent.owed.front();
    require(first.thread != std::this_thread::get_id() &&
                (!GST_CLOCK_TIME_IS_VALID(pts) || pts <= first.after),
            pad, "data overtook an event");
  }

  void check_event(GstPad* pad, GstEvent* event) {
    Sent& sent = outputs_.at(pad);
    if (!GST_PAD_IS_LINKED(pad)) return;
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_STREAM_START:
        sent.stream_start = true;
        require(group_of(event).has_value(), pad, "no group id");
        return require(!passes_stream_on() || !taken_.group || taken_.group == group_of(event), pad,
                       "not the input's group id");
      case GST_EVENT_CAPS:
        return check_caps(pad, event, sent);
      case GST_EVENT_SEGMENT:
        require(sent.caps != nullptr, pad, "a segment before caps");
        require(std::exchange(sent.flush, {}).value_or(gst_event_get_seqnum(event)) ==
                        gst_event_get_seqnum(event) &&
                    (!passes_stream_on() || taken_.accounts_for(event)),
                pad, "a segment with the wrong seqnum");
        gst_event_copy_segment(event, &sent.segment.emplace());
        sent.needs_discont = true;
        return;
      case GST_EVENT_GAP:
        return require(sent.segment || sent.flushing, pad, "data before a segment");
      case GST_EVENT_EOS:
        sent.ended = true;
        require(sent.segment || sent.flushing, pad, "the end before a segment");
        require(sent.owed.empty(), pad, "an event was lost");
        return require(taken_.accounts_for(event), pad, "an end with the wrong seqnum");
      case GST_EVENT_FLUSH_START:
      case GST_EVENT_FLUSH_STOP:
        return check_flush(pad, event, sent);
      default:
        if (!is_owed(event) || sent.owed.empty() || sent.flushing) return;
        require(sent.owed.front().seqnum == gst_event_get_seqnum(event), pad,
                "events out of order");
        sent.owed.pop_front();
    }
  }

  void check_caps(GstPad* pad, GstEvent* event, Sent& sent) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    require(sent.stream_start, pad, "caps before stream-start");
    require(gst_caps_is_subset(caps, own(gst_pad_get_pad_template_caps(pad)).get()), pad,
            "caps outside the template");
    sent.caps = own(gst_caps_ref(caps));
  }

  void check_flush(GstPad* pad, GstEvent* event, Sent& sent) {
    const bool starts = GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START;
    require(std::exchange(sent.flushing, starts) != starts, pad, "flushes are not in pairs");
    require(taken_.accounts_for(event), pad, "a flush with the wrong seqnum");
    if (starts) return;
    sent.flush = gst_event_get_seqnum(event);
    sent.segment.reset();
    sent.ended = false;
    sent.owed.clear();
  }

  Record& record_;
  std::map<GstPad*, GstPadChainFunction> chains_;
  std::map<GstPad*, Sent> outputs_;
  Taken taken_;
};

// Watches a pipeline, which must have stopped before this goes.
class Watches {
 public:
  explicit Watches(Record& record) : record_(record) {}

  void attach(GstElement* pipeline) {
    for (const GList* item = GST_BIN_CHILDREN(pipeline); item != nullptr; item = item->next) {
      auto* element = static_cast<GstElement*>(item->data);
      if (!g_str_has_prefix(GST_OBJECT_NAME(gst_element_get_factory(element)), "ldv")) continue;
      watches_.try_emplace(GST_OBJECT(element), element, record_);
    }
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), on_message, this, nullptr);
  }

 private:
  static GstBusSyncReply on_message(GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<Watches*>(data);
    const std::scoped_lock lock(self.record_.mutex);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) self.record_.error_posted = true;
    const auto watch = self.watches_.find(GST_MESSAGE_SRC(message));
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_STATE_CHANGED && watch != self.watches_.end()) {
      GstState state = GST_STATE_VOID_PENDING;
      gst_message_parse_state_changed(message, nullptr, &state, nullptr);
      if (state == GST_STATE_READY) watch->second.forget();
    }
    return GST_BUS_PASS;
  }

  Record& record_;
  std::map<GstObject*, Watch> watches_;
};

// It sees what is made from the first call on, and lasts as long as the process.
GObject* leaks_tracer() {
  static GObject* const tracer = [] {
    const auto found =
        own(gst_registry_find_feature(gst_registry_get(), "leaks", GST_TYPE_TRACER_FACTORY));
    EXPECT(found);
    const auto factory = own(gst_plugin_feature_load(found.get()));
    return G_OBJECT(g_object_new(
        gst_tracer_factory_get_tracer_type(GST_TRACER_FACTORY(factory.get())), nullptr));
  }();
  return tracer;
}

void add_leaks(GObject* tracer, Breaches& breaches) {
  GstStructure* report = nullptr;
  g_signal_emit_by_name(tracer, "get-live-objects", &report);
  const auto owned = own(report);
  const GValue* objects = gst_structure_get_value(report, "live-objects-list");
  for (guint i = 0; i < gst_value_list_get_size(objects); ++i) {
    const GstStructure* entry = gst_value_get_structure(gst_value_list_get_value(objects, i));
    breaches.insert(std::string("leaked ") +
                    G_VALUE_TYPE_NAME(gst_structure_get_value(entry, "object")));
  }
}

}  // namespace

Breaches monitor(const std::string& description, const std::function<void(Pipeline&)>& scenario) {
  GObject* tracer = leaks_tracer();
  Record record;
  {
    Watches watches(record);
    Pipeline pipeline(description);
    watches.attach(pipeline.gst());
    scenario(pipeline);
  }
  EXPECT(record.buffers > 0);
  gst_task_cleanup_all();  // A task that has been joined is freed a moment later.
  add_leaks(tracer, record.breaches);
  return record.breaches;
}

}  // namespace ldv::test
