#include "elements/base/multi_input.h"

#include <algorithm>

namespace ldv::gst {
namespace {

// How far one recording may run ahead of the others.
constexpr std::size_t kMaxWaiting = 32;

// Denies seeking by time only. An ldvparse downstream asks about seeking by bytes, to tell a
// recording from a live stream.
bool deny_seeking(GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_SEEKING) return false;
  GstFormat format = GST_FORMAT_UNDEFINED;
  gst_query_parse_seeking(query, &format, nullptr, nullptr, nullptr);
  if (format != GST_FORMAT_TIME) return false;
  gst_query_set_seeking(query, format, FALSE, -1, -1);
  return true;
}

}  // namespace

MultiInput::MultiInput(GstElement* element, const char* output_type)
    : Element(element),
      output_type_(output_type),
      outlet_(*this, new_pad("src")),
      timer_(*this, [this] {
        key_requests_.wait_until_allowed();
        push_ready();
      }) {
  send_gap_at_pauses(outlet_.pad(), outlet_.pad());
  gst_pad_set_event_function(
      outlet_.pad(), [](GstPad*, GstObject* parent, GstEvent* event) -> gboolean {
        auto& self = of<MultiInput>(parent);
        return self.guard(false, [&] { return self.on_upstream_event(own(event)); });
      });
  gst_pad_set_query_function(
      outlet_.pad(), [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
        return deny_seeking(query) || gst_pad_query_default(pad, parent, query);
      });
  gst_element_add_pad(element, outlet_.pad());
}

GstPad* MultiInput::add_input(GstPad* pad) {
  gst_pad_set_chain_function(pad, [](GstPad* sink, GstObject* parent, GstBuffer* buffer) {
    auto& self = of<MultiInput>(parent);
    return self.guard(GST_FLOW_ERROR, [&] { return self.chain(sink, own(buffer)); });
  });
  gst_pad_set_event_function(pad, [](GstPad* sink, GstObject* parent, GstEvent* event) -> gboolean {
    auto& self = of<MultiInput>(parent);
    return self.guard(false, [&] { return self.on_event(sink, own(event)); });
  });
  {
    const std::scoped_lock lock(mutex_);
    inputs_[pad] = {next_number_++};
    if (running_) open_input(inputs_[pad].number);
  }
  gst_element_add_pad(gst(), pad);
  return pad;
}

GstPad* MultiInput::request_pad(GstPadTemplate* pad_template, const char* name) {
  GstPad* pad = new_request_pad(pad_template, name);
  return pad != nullptr ? add_input(pad) : nullptr;
}

void MultiInput::release_pad(GstPad* pad) {
  bool left_flushing = false;
  update(pad, [&](const Input& input) { left_flushing = running_ && input.flushing; });
  if (left_flushing) stop_flush(pad, own(gst_event_new_flush_stop(FALSE)));
  {
    const std::scoped_lock lock(mutex_);
    if (running_) end_input(inputs_.at(pad).number);
    inputs_.erase(pad);
    progress_.notify_all();
  }
  timer_.set(Timer::kAtOnce);
  gst_element_remove_pad(gst(), pad);
}

void MultiInput::start() {
  const std::scoped_lock lock(mutex_);
  reset();
  for (auto& [pad, input] : inputs_) {
    input = {input.number};
    open_input(input.number);
  }
  running_ = true;
  sent_end_ = false;
  key_requests_.clear();
  timer_.start();
}

void MultiInput::interrupt() {
  const std::scoped_lock lock(mutex_);
  running_ = false;
  progress_.notify_all();
}

void MultiInput::stop() {
  timer_.stop();
  outlet_.reset();
  const std::scoped_lock lock(mutex_);
  running_ = false;
  reset();
}

GstFlowReturn MultiInput::chain(GstPad* pad, Handle<GstBuffer> buffer) {
  std::unique_lock lock(mutex_);
  const auto is_cut_off = [&] {
    return !running_ || !inputs_.contains(pad) || inputs_[pad].flushing;
  };
  const auto has_room = [&] { return waiting(inputs_[pad].number) < kMaxWaiting; };
  if (!is_cut_off() && !has_room()) {
    log().debug([&] { return std::string(GST_PAD_NAME(pad)) + " waits for the other inputs"; });
  }
  progress_.wait(lock, [&] {
    return is_cut_off() || (!is_flushing() && (has_room() || refusal() != GST_FLOW_OK));
  });
  if (is_cut_off()) return GST_FLOW_FLUSHING;
  // The input that this one waits for has been told the same, and may have stopped.
  if (!has_room()) return refusal();
  const bool in_step = add(inputs_[pad].number, buffer.get());
  const std::size_t flushes = flushes_;
  lock.unlock();
  if (!in_step) request_key_frame(pad);
  GstFlowReturn flow = push_ready();
  update(pad, [&](Input& input) {
    // Another input's flush must not stop this one, which nobody would start again.
    if (flow == GST_FLOW_FLUSHING && flushes != flushes_ && !is_cut_off()) flow = GST_FLOW_OK;
    input.flow = flow;
  });
  return flow;
}

void MultiInput::update(GstPad* pad, const std::function<void(Input&)>& change) {
  const std::scoped_lock lock(mutex_);
  if (const auto input = inputs_.find(pad); input != inputs_.end()) change(input->second);
  progress_.notify_all();
}

bool MultiInput::on_event(GstPad* pad, Handle<GstEvent> event) {
  log_event(event.get());
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event.get(), &caps);
      update(pad, [&](Input& input) { input.timing = timing_of(caps); });
      push_ready();
      return true;
    }
    case GST_EVENT_SEGMENT:
      push_ready();  // After a flush, the sinks wait to preroll.
      return true;
    case GST_EVENT_EOS:
      update(pad, [&](Input& input) {
        end_seqnum_ = gst_event_get_seqnum(event.get());
        input.ended = true;
        end_input(input.number);
      });
      push_ready();
      return true;
    case GST_EVENT_FLUSH_START:
      return start_flush(pad, std::move(event));
    case GST_EVENT_FLUSH_STOP:
      return stop_flush(pad, std::move(event));
    default:
      return true;  // The output is a stream of its own.
  }
}

bool MultiInput::is_flushing() const {
  return std::ranges::any_of(inputs_, [](const auto& input) { return input.second.flushing; });
}

GstFlowReturn MultiInput::refusal() const {
  for (const auto& [pad, input] : inputs_) {
    if (input.flow != GST_FLOW_OK) return input.flow;
  }
  return GST_FLOW_OK;
}

// Of flushes that overlap, downstream gets the first start and the last stop.
bool MultiInput::start_flush(GstPad* pad, Handle<GstEvent> event) {
  bool first = false;
  update(pad, [&](Input& input) {
    first = !is_flushing();
    input.flushing = true;
    ++flushes_;
  });
  return !first || gst_pad_push_event(outlet_.pad(), event.release());
}

bool MultiInput::stop_flush(GstPad* pad, Handle<GstEvent> event) {
  const StreamLock lock(outlet_.pad());
  bool last = false;
  update(pad, [&](Input& input) {
    input = {input.number, input.timing};
    restart_input(input.number);
    last = !is_flushing();
  });
  if (!last) return true;
  sent_end_ = false;
  outlet_.flush(event.get());
  return gst_pad_push_event(outlet_.pad(), event.release());
}

bool MultiInput::on_upstream_event(Handle<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK) return false;
  if (!asks_for_key_frame(event.get())) {
    return gst_pad_event_default(outlet_.pad(), GST_OBJECT(gst()), event.release());
  }
  key_requests_.add();
  timer_.set(Timer::kAtOnce);
  return true;
}

// Nothing while an input that may yet be live is silent.
std::optional<Timing> MultiInput::timing() const {
  bool known = !inputs_.empty();
  for (const auto& [pad, input] : inputs_) {
    if (input.timing.value_or(Timing::kRecorded) != Timing::kRecorded) return Timing::kReceipt;
    known = known && (input.timing || input.ended);
  }
  return known ? std::optional(Timing::kRecorded) : std::nullopt;
}

GstFlowReturn MultiInput::push_ready() {
  const StreamLock stream_lock(outlet_.pad());
  if (failed()) return GST_FLOW_ERROR;
  if (sent_end_) return GST_FLOW_EOS;

  std::unique_lock lock(mutex_);
  const std::optional<Timing> output_timing = timing();
  if (!output_timing || !running_ || is_flushing()) return GST_FLOW_OK;
  auto buffers = take(output_timing != Timing::kRecorded, key_requests_.take());
  sent_end_ = std::ranges::all_of(inputs_, [](const auto& input) { return input.second.ended; });
  const guint32 end_seqnum = end_seqnum_;
  progress_.notify_all();
  lock.unlock();
  if (key_requests_.wanted()) timer_.set(Timer::kAtOnce);

  outlet_.set_caps(make_caps(output_type_, *output_timing));
  outlet_.ensure_segment();
  GstFlowReturn flow = GST_FLOW_OK;
  for (auto& buffer : buffers) {
    if (output_timing != Timing::kRecorded) GST_BUFFER_PTS(buffer.get()) = outlet_.pts_now();
    if (flow == GST_FLOW_OK) flow = outlet_.push(std::move(buffer));
  }
  if (sent_end_) outlet_.end(end_seqnum);
  return flow;
}

}  // namespace ldv::gst
