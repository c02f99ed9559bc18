#include "elements/store/jam_source.h"

#include <algorithm>

#include "core/archive.h"
#include "elements/alert/alert_query.h"
#include "elements/base/picture_query.h"

namespace ldv::gst {
namespace {

bool is_alert(const Reading& reading) {
  return to_text(reading.field("topic")) == alert::kJamTopic && alert::state_of(reading);
}

std::optional<double> own_number(const Reading& reading, const std::string& name) {
  const Value value = alert::own_field(reading, name);
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

}  // namespace

JamSource::JamSource(GstPad* pad, const std::string& address)
    : pad_(pad), receiver_("jams " + std::to_string(crc32_of(address))) {
  ask_to_keep_pictures(pad_);
}

std::vector<store::Jam> JamSource::follow() {
  ask_to_keep_pictures(pad_);  // The pad may have been linked since.
  ReadingsBuilder readings;
  for (const AlertAnswer& answer : query_alerts(pad_)) {
    if (!answer.journal || std::ranges::count(journals_, answer.journal) > 0) continue;
    journals_.push_back(answer.journal);
    for (const alert::Alert& missed : answer.journal->follow(receiver_)) {
      add_reading(missed, readings);
    }
  }
  std::vector<store::Jam> jams;
  split(std::make_shared<const ReadingBatch>(readings.take()), jams);
  return jams;
}

std::shared_ptr<const ReadingBatch> JamSource::split(std::shared_ptr<const ReadingBatch> batch,
                                                     std::vector<store::Jam>& jams) const {
  std::size_t first = 0;
  while (first < batch->size() && !is_alert((*batch)[first])) ++first;
  if (first == batch->size()) return batch;
  ReadingsBuilder others;
  for (std::size_t i = 0; i < batch->size(); ++i) {
    const Reading reading = (*batch)[i];
    is_alert(reading) ? add_jam(reading, jams) : others.add(reading);
  }
  return std::make_shared<const ReadingBatch>(others.take());
}

void JamSource::add_jam(const Reading& alert, std::vector<store::Jam>& jams) const {
  const bool is_raised = alert::state_of(alert) == alert::State::kRaised;
  const auto since = own_number(alert, "since");
  const auto began = is_raised ? since : own_number(alert, "began");
  if (!since || !began) return;  // It was raised before alerts said when they began.
  store::Jam& jam = jams.emplace_back(store::Jam{.id = alert::id_of(alert),
                                                 .source = std::string(alert.source),
                                                 .name = to_text(alert.field("name")),
                                                 .began = from_seconds(*began),
                                                 .is_open = is_raised});
  jam.carriageway = to_text(ldv::alert::own_field(alert, "carriageway"));
  if (is_raised) {
    jam.until = std::max(alert.time, jam.began);
    jam.peak = alert.value;
    jam.picture = ask_for_picture(pad_, alert);
    return;
  }
  // The duration is right even if the wall clock has been set meanwhile.
  const double duration = own_number(alert, "duration").value_or(0);
  jam.until = duration > 0 ? jam.began + from_seconds(duration) : from_seconds(*since);
  jam.peak = own_number(alert, "peak").value_or(kNullValue);
}

std::optional<std::vector<store::Jam>> JamSource::open_jams() const {
  const std::vector<AlertAnswer> answers = query_alerts(pad_);
  if (answers.empty()) return std::nullopt;
  std::vector<store::Jam> jams;
  for (const AlertAnswer& answer : answers) {
    for (const alert::Alert& open : answer.open) {
      if (open.state != alert::State::kRaised) continue;
      jams.push_back({.source = open.source, .began = open.began, .peak = open.peak});
    }
  }
  return jams;
}

void JamSource::settle(const std::string& id) const {
  for (const auto& journal : journals_) journal->settle(receiver_, id);
}

}  // namespace ldv::gst
