// ldvjoin matches the rows of two views by source.
//
// The views come in at the pads `left` and `right`. A joined row has the value that `op` gives, the
// attributes of both sides, and `left`, `right` and `age`. With mode=outer a row that one side
// lacks is kept, and `missing` names that side.
//
// Recordings are joined in time order, and live views as they come. It does not seek, but forgets
// an input that is flushed.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvwindow ! tee name=t
//     t. ! queue ! ldvf1 op=current ! j.left  t. ! queue ! ldvf1 op=average ! j.right
//     ldvjoin name=j ! ldvf2 op=above:0.04 ! ldvnotifysink

#include "view/join.h"

#include "elements/base/element_type.h"
#include "elements/base/multi_input.h"
#include "elements/model/elements.h"

namespace ldv::gst {
namespace {

struct JoinSettings {
  Join::Op op = Join::Op::kDifference;
  Join::Mode mode = Join::Mode::kInner;
};

class JoinElement : public Configured<MultiInput, JoinSettings> {
 public:
  explicit JoinElement(GstElement* element) : Configured(element, kViewCaps) {
    add_input(new_pad("left"));
    add_input(new_pad("right"));
  }

  static void describe(ElementClass<JoinElement>& type) {
    type.metadata("Join of two views", "Filter/Analyzer",
                  "Matches the rows of two views by source, and compares them");
    type.sink_pad(kViewCaps, "left");
    type.sink_pad(kViewCaps, "right");
    type.src_pad(kViewCaps);
    type.choice("op", &Settings::op, "LdvJoinOp",
                {{Join::Op::kDifference, "difference", "Left minus right"},
                 {Join::Op::kRatio, "ratio", "Left over right; no row if right is 0"},
                 {Join::Op::kLeftValue, "left", "The left value"}},
                "The value of a joined row");
    type.choice("mode", &Settings::mode, "LdvJoinMode",
                {{Join::Mode::kInner, "inner", "Sources that both sides have"},
                 {Join::Mode::kOuter, "outer", "Also those that one side lacks"}},
                "Which sources get a row");
  }

  void start() override {
    for (const char* side : {"left", "right"}) {
      if (gst_pad_is_linked(own(gst_element_get_static_pad(gst(), side)).get())) continue;
      warn(std::string("it waits for its pad ") + side + ", to which no view is linked.");
    }
    Configured::start();
  }

 private:
  static Join::Side side(std::size_t input) { return input == 0 ? Join::kLeft : Join::kRight; }

  void reset() override { join_.emplace(settings().op, settings().mode); }
  bool add(std::size_t input, GstBuffer* buffer) override {
    return join_->add(side(input), batch_of<ViewBatch>(buffer));
  }
  void restart_input(std::size_t input) override { join_->restart(side(input)); }
  void end_input(std::size_t input) override { join_->end(side(input)); }
  std::size_t waiting(std::size_t input) const override { return join_->waiting(side(input)); }

  std::vector<Handle<GstBuffer>> take(bool live, bool with_key_frame) override {
    std::vector<Handle<GstBuffer>> buffers;
    buffers.push_back(to_buffer(join_->take(live)));
    if (with_key_frame) buffers.push_back(to_buffer(join_->key()));
    return buffers;
  }

  std::optional<Join> join_;
};

}  // namespace

bool register_join(GstPlugin* plugin) {
  return register_element<JoinElement>(plugin, "ldvjoin", "GstLdvJoin");
}

}  // namespace ldv::gst
