// How a JetStream stream holds readings or a view. Its subjects say which, and in how many parts.
#pragma once

#include <optional>
#include <string>

#include "cluster/connection.h"

namespace ldv::cluster {

inline constexpr unsigned kMostPartitions = 256;
// Who sent a message to its partition, and its number among theirs. By these a reader knows one
// that was sent again, and one that is missing: in NATS 2.9, a leader that was cut off may keep a
// message that it could not commit in the place of the right one. Nats-Msg-Id would make that
// worse, since that node would then also number all later messages differently.
inline constexpr const char* kWriterHeader = "Ldv-Writer";
inline constexpr const char* kNumberHeader = "Ldv-Number";
// On a view's messages: the seconds for which their rows hold unless they are repeated.
inline constexpr const char* kLeaseHeader = "Ldv-Lease";

struct Layout {
  bool is_view = false;
  unsigned partitions = 1;

  // ldv.STREAM.0 and so on, or ldv.STREAM.rows.
  std::string subject(const std::string& stream, unsigned partition) const;
  // Throws unless the stream holds what is wanted.
  void expect(bool view, const std::string& stream) const;
};

struct LogState {
  Layout layout;
  std::int64_t created = 0;
  std::uint64_t first = 0;  // Sequence numbers.
  std::uint64_t last = 0;
};

// As its leader has it. Nothing if there is no such stream; throws if it is not one of ours.
std::optional<LogState> find_log(Connection& connection, const std::string& stream);
// The same, after creating it if it is missing.
LogState make_log(Connection& connection, const std::string& stream, Layout layout,
                  unsigned replicas, Time retention);

}  // namespace ldv::cluster
