#include "cluster/shared_view.h"

namespace ldv::cluster {

std::vector<ReadingBatch> RowSender::follow(const ViewBatch& batch) {
  return readings_of(steps_.follow(batch));
}

std::vector<ReadingBatch> RowSender::repeat() {
  auto step = steps_.repeat();
  return step ? readings_of({std::move(*step)}) : std::vector<ReadingBatch>();
}

std::vector<ReadingBatch> RowSender::readings_of(const std::vector<format::ViewStep>& steps) {
  std::vector<ReadingBatch> batches;
  const auto add = [&](const Reading& reading) {
    builder_.add(reading);
    if (builder_.full()) batches.push_back(builder_.take());
  };
  for (const format::ViewStep& step : steps) {
    for (const SharedText& source : step.removed)
      add({source.view(), kNoSeq, step.time, kNullValue});
    for (const Row& row : step.set) {
      add({row.source.view(), row.stamp, step.time, row.value, row.attributes.view()});
    }
  }
  if (builder_.size() > 0) batches.push_back(builder_.take());
  return batches;
}

void RowMerger::apply(const ReadingBatch& rows, Time now, Time lease) {
  // Whole seconds, so that the claims are looked through at most once a second.
  const Time until = round_up(now + lease, kSecond);
  next_sweep_ = std::min(next_sweep_, until);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Reading row = rows[i];
    Claim& claim = claims_[std::string(row.source)];
    if (row.time < claim.instant) continue;
    claim = {row.time, until, std::isfinite(row.value)};
    if (!claim.present) {
      view_.remove(row.source);
      continue;
    }
    const Time stamp = row.seq == kNoSeq ? kNoTime : std::clamp(row.seq, -kMaxTime, kMaxTime);
    view_.set({(*rows.names)[rows.sources[i]], row.value, stamp, Attributes(row.attributes)});
  }
}

std::size_t RowMerger::close_instant(Time now) {
  std::size_t lapsed = 0;
  if (now >= next_sweep_) {
    next_sweep_ = kNever;
    std::erase_if(claims_, [&](const auto& entry) {
      const auto& [source, claim] = entry;
      if (claim.until > now) return next_sweep_ = std::min(next_sweep_, claim.until), false;
      lapsed += claim.present ? 1 : 0;
      view_.remove(source);
      return true;
    });
  }
  view_.close_instant(now);
  return lapsed;
}

}  // namespace ldv::cluster
