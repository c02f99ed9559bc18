#include "elements/application/structure_source.h"

#include <vector>

#include "elements/application/flat_structure.h"

namespace ldv::gst {

StructureSource::Run::Run(const format::ParseOptions& options, Tally& tally)
    : output(options, true, tally,
             {.on_readings = [this](ReadingBatch batch) { ready.push_back(std::move(batch)); }}),
      mapper(options, output) {}

void StructureSource::begin(const format::ParseOptions& options, Timing timing) {
  timing_ = timing;
  run_.emplace(options, tally());
  inbox_.lock()->stopped = false;
}

void StructureSource::stop() {
  *inbox_.lock() = {.stopped = true};
  run_.reset();
}

void StructureSource::count_overflow() {
  tally().drop("overflow", [] {
    return "readings are being lost, since " + std::to_string(kMostWaiting) +
           " are waiting. The pipeline is not playing, or is too slow.";
  });
}

Handle<GstCaps> StructureSource::choose_caps(Handle<GstCaps> /*allowed*/) {
  return make_caps(kReadingsCaps, timing_);
}

GstFlowReturn StructureSource::create(Handle<GstBuffer>& buffer) {
  open_stream(seek_seqnum());
  while (run_->ready.empty()) {
    if (const GstFlowReturn flow = read_some(); flow != GST_FLOW_OK) return flow;
  }
  tally().count("readings", run_->ready.front().size());
  buffer = to_buffer(std::move(run_->ready.front()),
                     gst_base_src_is_live(base_src()) ? running_time() : GST_CLOCK_TIME_NONE);
  run_->ready.pop_front();
  return GST_FLOW_OK;
}

GstFlowReturn StructureSource::read_some() {
  std::vector<Handle<GstStructure>> taken;
  bool has_news = false;
  {
    auto inbox = inbox_.lock();
    has_news = inbox.wait([&] { return !inbox->waiting.empty() || inbox->ended; }, patience());
    if (inbox.interrupted()) return GST_FLOW_FLUSHING;
    for (; !inbox->waiting.empty() && taken.size() < ReadingsBuilder::kGoodSize;
         inbox->waiting.pop_front()) {
      taken.push_back(std::move(inbox->waiting.front()));
    }
  }
  if (!has_news) {
    on_silence();
    return GST_FLOW_OK;
  }
  if (taken.empty()) {
    run_->mapper.finish();
    return GST_FLOW_EOS;
  }
  for (const auto& structure : taken) run_->mapper.add(FlatStructure(structure.get()).record());
  run_->output.flush();
  return GST_FLOW_OK;
}

}  // namespace ldv::gst
