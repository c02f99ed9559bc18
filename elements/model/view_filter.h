// The shell of the elements that are a ViewStage: ldvf1, ldvf2 and ldvdelta.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/mailbox.h"

namespace ldv::gst {

// These have no thread of their own. To act while the stream is idle they ask for a key frame, and
// so borrow the thread of the element that owns the state.
template <typename Stage, typename Input, typename Settings>
class ViewFilter : public Configured<Filter, Settings> {
 public:
  using Configured<Filter, Settings>::Configured;

  void start() override {
    changes_.take();
    stage_.emplace(spec_of(this->settings()));
  }

  void stop() override {
    stage_.reset();
    Filter::stop();
  }

 protected:
  // Throws if a setting is bad.
  virtual typename Stage::Spec spec_of(const Settings& settings) = 0;

  Stage& stage() { return *stage_; }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const auto in = batch_of<Input>(buffer.get());
    if (auto changed = changes_.take()) stage_->change(std::move(*changed));
    auto out = stage_->process(*in);
    if (!out) {
      this->log().debug([] { return "has missed a change, and asks for the whole state"; });
      request_key_frame(this->sink_pad());
      return GST_FLOW_OK;
    }
    if (!out->changes.empty()) {
      this->log().debug([&] {
        const auto left = std::ranges::count(out->changes, true, &RowChange::removed);
        return "rows set: " + std::to_string(std::ssize(out->changes) - left) +
               ", removed: " + std::to_string(left);
      });
    }
    const bool with_key = in->mark.key && key_wanted_.exchange(false);
    const GstClockTime pts = GST_BUFFER_PTS(buffer.get());
    const GstFlowReturn flow = this->outlet().push_batch(std::move(*out), pts);
    return flow == GST_FLOW_OK && with_key ? this->outlet().push_batch(stage_->key(), pts) : flow;
  }

 private:
  void reconfigure(const Settings& changed) override {
    changes_.post(spec_of(changed));
    request_key_frame(this->sink_pad());
  }

  void on_caps(GstCaps* caps) override {
    this->outlet().set_caps(make_caps(kViewCaps, timing_of(caps)));
  }

  bool on_upstream_event(Handle<GstEvent> event) override {
    if (asks_for_key_frame(event.get()) && this->started()) key_wanted_ = true;
    return Filter::on_upstream_event(std::move(event));
  }

  std::optional<Stage> stage_;
  Mailbox<typename Stage::Spec> changes_;
  std::atomic<bool> key_wanted_ = false;
};

}  // namespace ldv::gst
