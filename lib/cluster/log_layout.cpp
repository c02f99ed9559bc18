#include "cluster/log_layout.h"

#include <algorithm>
#include <span>
#include <vector>

namespace ldv::cluster {
namespace {

LogState state_of(const jsStreamInfo& info, const std::string& stream) {
  const std::span subjects(info.Config->Subjects, info.Config->SubjectsLen);
  const auto has = [&](const std::string& subject) {
    return std::ranges::count(subjects, subject) > 0;
  };
  Layout layout{.is_view = true};
  if (!has(layout.subject(stream, 0))) {
    layout = {.partitions = 0};
    while (has(layout.subject(stream, layout.partitions))) ++layout.partitions;
  }
  if (layout.partitions == 0) {
    throw Error(Error::Kind::kSetting, "the stream " + stream + " belongs to something else: it " +
                                           "lacks the subject " + layout.subject(stream, 0) +
                                           ". Choose another name.");
  }
  return {layout, info.Created, info.State.FirstSeq, info.State.LastSeq};
}

}  // namespace

std::string Layout::subject(const std::string& stream, unsigned partition) const {
  return "ldv." + stream + '.' + (is_view ? "rows" : std::to_string(partition));
}

void Layout::expect(bool view, const std::string& stream) const {
  if (view == is_view) return;
  throw Error(Error::Kind::kSetting,
              "the stream " + stream + " holds " +
                  (is_view ? "a view, not readings." : "readings, not a view."));
}

std::optional<LogState> find_log(Connection& connection, const std::string& stream) {
  jsStreamInfo* found = nullptr;
  jsErrCode code{};
  const natsStatus status =
      js_GetStreamInfo(&found, connection.jetstream(), stream.c_str(), nullptr, &code);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  const Handle<jsStreamInfo> info(found);
  check(status, "look up the stream " + stream, code);
  // A node without a leader answers from its own copy.
  if (info->Cluster != nullptr && info->Cluster->Name != nullptr &&
      info->Cluster->Leader == nullptr) {
    throw Outage("the stream " + stream + " has no leader. Is a majority of its nodes up?");
  }
  return state_of(*info, stream);
}

LogState make_log(Connection& connection, const std::string& stream, Layout layout,
                  unsigned replicas, Time retention) {
  if (const auto state = find_log(connection, stream)) return *state;
  std::vector<std::string> subjects(layout.partitions);
  std::vector<const char*> pointers(layout.partitions);
  for (unsigned i = 0; i < layout.partitions; ++i) {
    pointers[i] = (subjects[i] = layout.subject(stream, i)).c_str();
  }
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = stream.c_str();
  config.Subjects = pointers.data();
  config.SubjectsLen = static_cast<int>(pointers.size());
  config.Replicas = replicas;
  config.Storage = js_FileStorage;
  config.MaxAge = retention * 1000;
  jsStreamInfo* made = nullptr;
  jsErrCode code{};
  const natsStatus status = js_AddStream(&made, connection.jetstream(), &config, nullptr, &code);
  const Handle<jsStreamInfo> info(made);
  if (code == JSStreamNameExistErr) throw Outage("another writer is creating the stream " + stream);
  check(status, "create the stream " + stream + " with replicas=" + std::to_string(replicas), code);
  return state_of(*info, stream);
}

}  // namespace ldv::cluster
