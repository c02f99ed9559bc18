// ldvmerge merges streams of readings: recordings in time order, and live ones as they come.
//
// Request a pad `sink_%u` for each input. If any is live, so is the output, and nothing is waited
// for. The stream ends when all inputs have. It does not seek, but forgets an input that is
// flushed.
//
//   gst-launch-1.0 -q ldvmerge name=m ! ldvenc ! fdsink
//     filesrc location=north.csv ! ldvparse ! m.  filesrc location=south.csv ! ldvparse ! m.

#include "view/merge.h"

#include "elements/base/element_type.h"
#include "elements/base/multi_input.h"
#include "elements/model/elements.h"

namespace ldv::gst {
namespace {

class MergeElement : public MultiInput {
 public:
  explicit MergeElement(GstElement* element) : MultiInput(element, kReadingsCaps) {}

  static void describe(ElementClass<MergeElement>& type) {
    type.metadata("Merge of readings", "Generic/Muxer",
                  "Merges readings: in time order if recorded, as they come if live");
    type.sink_pad(kReadingsCaps, "sink_%u", GST_PAD_REQUEST);
    type.src_pad(kReadingsCaps);
  }

 private:
  void reset() override { merge_ = {}; }
  void open_input(std::size_t input) override { merge_.open(input); }
  bool add(std::size_t input, GstBuffer* buffer) override {
    merge_.add(input, batch_of<ReadingBatch>(buffer));
    return true;
  }
  void restart_input(std::size_t input) override { merge_.restart(input); }
  void end_input(std::size_t input) override { merge_.end(input); }
  std::size_t waiting(std::size_t input) const override { return merge_.waiting(input); }

  std::vector<Handle<GstBuffer>> take(bool live, bool /*with_key_frame*/) override {
    std::vector<Handle<GstBuffer>> buffers;
    for (ReadingBatch batch = merge_.take(live); batch.size() > 0; batch = merge_.take(live)) {
      buffers.push_back(to_buffer(std::move(batch)));
    }
    return buffers;
  }

  Merge merge_;
};

}  // namespace

bool register_merge(GstPlugin* plugin) {
  return register_element<MergeElement>(plugin, "ldvmerge", "GstLdvMerge");
}

}  // namespace ldv::gst
