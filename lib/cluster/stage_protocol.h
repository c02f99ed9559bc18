// What an autoscaler and its workers say to each other.
//
// To the pool's subject goes a pipeline's text, and each worker answers with its name and its
// number of replicas. To a worker's own subject go calls for a replica: pieces of input, then
// kProcess or kEnd, which is answered by pieces of output and kDone. Each side numbers its messages
// from 1.
#pragma once

#include <string>
#include <utility>

#include "cluster/connection.h"
#include "cluster/payloads.h"
#include "cluster/stage.h"

namespace ldv::cluster::protocol {

// The 1 is the version.
inline std::string pool_subject(const std::string& group) { return "ldv-stage.1." + group; }

inline constexpr const char* kVerb = "Ldv-Verb";
inline constexpr const char* kName = "Ldv-Name";  // Of a replica, or in an offer of the worker.
inline constexpr const char* kNumber = "Ldv-Number";

inline constexpr const char* kOffer = "offer";
inline constexpr const char* kOpen = "open";
inline constexpr const char* kPiece = "piece";
inline constexpr const char* kProcess = "process";
inline constexpr const char* kEnd = "end";
inline constexpr const char* kClose = "close";
inline constexpr const char* kDone = "done";
inline constexpr const char* kLost = "lost";
inline constexpr const char* kFailed = "failed";  // With the error as its payload.

// One replica's messages, seen from either side.
class Line {
 public:
  Line(std::string name, std::size_t largest, Tally& tally)
      : name_(std::move(name)), packer_(largest), unpacker_(tally) {}

  void send(Connection& connection, const std::string& to, const std::string& reply,
            const char* verb, std::string_view payload = {}) {
    Message message(to, payload, reply);
    connection.publish(
        message.with(kVerb, verb).with(kName, name_).with(kNumber, std::to_string(++sent_)));
  }

  void send(Connection& connection, const std::string& to, const std::string& reply,
            const Batches& batches) {
    for (const auto& batch : batches) {
      packer_.pack(*batch, [&](const std::string& frames, std::size_t /*readings*/) {
        send(connection, to, reply, kPiece, frames);
      });
    }
  }

  // False if one before it was lost.
  bool receive(const Message& message) {
    if (message.header(kNumber) != std::to_string(++received_)) return false;
    if (message.header(kVerb) != kPiece) return true;
    for (ReadingBatch& batch : unpacker_.unpack(message.payload())) {
      gathered_.push_back(std::make_shared<const ReadingBatch>(std::move(batch)));
    }
    return true;
  }

  Batches take() { return std::exchange(gathered_, {}); }

 private:
  std::string name_;
  Packer packer_;
  Unpacker unpacker_;
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
  Batches gathered_;
};

}  // namespace ldv::cluster::protocol
