#include <map>
#include <vector>

#include "core/error.h"
#include "format/csv/linear_road_format.h"
#include "linear_road/expressway.h"
#include "linear_road/stages.h"

namespace ldv::linear_road {
namespace {

constexpr std::size_t kMostExpressways = 10'000;
// A vehicle's entry is not in the processor's cache, so it is announced this many reports ahead.
constexpr std::size_t kLookAhead = 8;

class Tolls : public Stage {
 public:
  explicit Tolls(Tally& tally) : tally_(tally) {}

  ReadingBatch answer(const ReadingBatch& batch) override {
    items_.clear();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Item& item = items_.emplace_back(Item{Fields(batch.attributes(i))});
      if (item.fields.topic == format::kPositionTopic) item.road = &expressway_of(batch, i);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (i + kLookAhead < batch.size() && items_[i + kLookAhead].road != nullptr) {
        items_[i + kLookAhead].road->expect(items_[i + kLookAhead].fields.vid);
      }
      items_[i].road != nullptr ? report(batch[i], items_[i]) : other(batch[i], items_[i].fields);
    }
    return answers_.take();
  }

 private:
  struct Item {
    Fields fields;
    Expressway* road = nullptr;
  };

  Expressway& expressway_of(const ReadingBatch& batch, std::size_t index) {
    if (names_ != batch.names) {
      names_ = batch.names;
      by_id_.clear();
    }
    const SourceId id = batch.sources[index];
    if (id >= by_id_.size()) by_id_.resize(id + 1);
    if (by_id_[id] == nullptr) by_id_[id] = &expressways_[std::string((*names_)[id].view())];
    if (expressways_.size() > kMostExpressways) {
      throw Error(Error::Kind::kLimit, "there are more than " + std::to_string(kMostExpressways) +
                                           " expressways, which is the limit.");
    }
    return *by_id_[id];
  }

  void report(const Reading& reading, const Item& item) {
    const Fields& fields = item.fields;
    const Report report{whole_number(std::floor(to_seconds(reading.time))),
                        fields.vid,
                        whole_number(reading.value),
                        fields.lane,
                        fields.dir,
                        fields.seg,
                        fields.pos};
    if (std::min({report.time, report.vid, report.speed, report.lane, report.dir, report.seg,
                  report.pos}) < 0 ||
        report.lane > kExitLane || report.dir > 1 || report.seg >= kSegments) {
      return skip("bad-report", reading, "lacks a field, or has a lane, dir or seg out of range");
    }
    if (report.time < item.road->time()) return skip("out-of-order", reading, "comes too late");

    const Outcome outcome = item.road->take(report);
    if (outcome.charge > 0)
      answers_.add(reading, kChargeTopic, outcome.charge, {{"vid", report.vid}});
    if (!outcome.quote) return;
    answers_.add(reading, "toll", outcome.quote->toll,
                 {{"vid", report.vid},
                  {"dir", report.dir},
                  {"seg", report.seg},
                  {"lav", outcome.quote->lav}});
    if (const auto seg = outcome.quote->accident) {
      answers_.add(reading, "accident", kNoValue,
                   {{"vid", report.vid}, {"dir", report.dir}, {"seg", *seg}});
    }
  }

  void other(const Reading& reading, const Fields& fields) {
    if (fields.topic == format::kBalanceQuestion || fields.topic == format::kExpenditureQuestion) {
      answers_.pass_on(reading);
    } else if (fields.topic == format::kTravelQuestion) {
      tally_.count("travel-questions");
    } else {
      skip("not-linear-road", reading,
           "is no report or question. Set format=linear-road on ldvparse");
    }
  }

  void skip(Counter cause, const Reading& reading, const char* fault) {
    tally_.drop(cause, [&] {
      return "skipped a reading of \"" + std::string(reading.source) + "\" at " +
             (reading.time == kNoTime ? "no time" : to_text(to_seconds(reading.time)) + " s") +
             ", which " + fault + '.';
    });
  }

  Tally& tally_;
  std::map<std::string, Expressway> expressways_;
  std::shared_ptr<const SourceNames> names_;
  std::vector<Expressway*> by_id_;
  std::vector<Item> items_;
  Answers answers_;
};

}  // namespace

std::unique_ptr<Stage> make_tolls(Tally& tally) { return std::make_unique<Tolls>(tally); }

}  // namespace ldv::linear_road
