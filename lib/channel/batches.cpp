#include "channel/batches.h"

#include "channel/catalog.h"
#include "format/json/json_text.h"

namespace ldv::channel {
namespace {

// Many web servers take no more than 1 MiB. A batch ends with the entry that passes this size.
constexpr std::size_t kFullBatchBytes = 256 << 10;
constexpr std::size_t kFullListBytes = 512 << 10;

}  // namespace

BatchWriter::BatchWriter(std::string_view channel, Time time, Done done)
    : run_id_(random_token()), done_(std::move(done)) {
  format::append_json_member(heading_, "channel", channel);
  append_seconds(heading_ += ",\"time\":", time);
  heading_ += ",\"deliveries\":[";
}

void BatchWriter::add(std::int64_t broker, std::int64_t subscription, std::string_view members) {
  if (broker != broker_ || subscriptions_.size() > kFullListBytes) end_entry();
  broker_ = broker;
  members_ = members;
  subscriptions_.append(subscriptions_.empty() ? "\"" : ",\"")
      .append(std::to_string(subscription)) += '"';
}

void BatchWriter::end_entry() {
  if (subscriptions_.empty()) return;
  std::string& batch = open_[broker_];
  if (batch.empty()) {
    batch.append(R"({"id":")" + run_id_ + '-' + std::to_string(++batches_) + '"' + heading_);
  } else {
    batch += ',';
  }
  batch.append(R"({"subscriptions":[)").append(subscriptions_).append("],").append(members_) += '}';
  subscriptions_.clear();
  if (batch.size() < kFullBatchBytes) return;
  done_(broker_, batch += "]}");
  batch.clear();
}

void BatchWriter::finish() {
  end_entry();
  for (auto& [broker, batch] : open_) {
    if (!batch.empty()) done_(broker, batch += "]}");
  }
  open_.clear();
}

}  // namespace ldv::channel
