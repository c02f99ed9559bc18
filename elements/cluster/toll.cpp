// ldvtoll answers the reports and questions of the Linear Road benchmark.
//
// role=tolls gives quotes and accident alerts, keyed by `source`. role=accounts gives balances and
// expenditure, keyed by `vid`. `stats` counts the readings that were skipped.
//
//   ldv linear-road --duration 600 | gst-launch-1.0 -q fdsrc ! ldvparse format=linear-road
//     ! ldvtoll ! ldvtoll role=accounts ! ldvenc ! fdsink
#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/cluster/elements.h"
#include "linear_road/stages.h"

namespace ldv::gst {
namespace {

enum class Role { kTolls, kAccounts };

struct TollSettings {
  Role role = Role::kTolls;
  std::string history;
};

class Toll : public Configured<Filter, TollSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Toll>& type) {
    type.metadata("Linear Road tolls", "Filter/Analyzer",
                  "Quotes tolls, warns of accidents and keeps accounts, as in Linear Road");
    type.sink_pad(kReadingsCaps);
    type.src_pad(kReadingsCaps);
    type.choice("role", &Settings::role, "LdvTollRole",
                {{Role::kTolls, "tolls", "Tolls and accident alerts, keyed by source"},
                 {Role::kAccounts, "accounts", "Balances and expenditure, keyed by vid"}},
                "Which of the two stages this is");
    type.property("history", &Settings::history,
                  "For role=accounts: a CSV file of VID, Day, XWay, Tolls");
    type.stats("Readings that were skipped, by cause",
               {"bad-report", "out-of-order", "not-linear-road", "travel-questions"});
  }

  void start() override {
    const Settings chosen = settings();
    if (chosen.role == Role::kTolls && !chosen.history.empty()) {
      throw Error(Error::Kind::kSetting, "history is for the second stage. Set role=accounts.");
    }
    stage_ = chosen.role == Role::kTolls ? linear_road::make_tolls(tally())
                                         : linear_road::make_accounts(chosen.history, tally());
  }

  void stop() override {
    stage_.reset();
    Filter::stop();
  }

 private:
  void on_caps(GstCaps* caps) override {
    outlet().set_caps(make_caps(kReadingsCaps, timing_of(caps)));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const auto batch = batch_of<ReadingBatch>(buffer.get());
    ReadingBatch answers = stage_->answer(*batch);
    answers.log_time = batch->log_time;
    answers.caught_up = batch->caught_up;
    return outlet().push_batch(std::move(answers), GST_BUFFER_PTS(buffer.get()));
  }

  void on_flush() override { start(); }

  std::unique_ptr<linear_road::Stage> stage_;
};

}  // namespace

bool register_toll(GstPlugin* plugin) {
  return register_element<Toll>(plugin, "ldvtoll", "GstLdvToll");
}

}  // namespace ldv::gst
