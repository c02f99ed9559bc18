#include "delivery/spool.h"

#include "core/archive.h"
#include "core/clock.h"

namespace ldv::delivery {
namespace {

constexpr ArchiveFormat kSpoolFormat = {"LDVSPOOL", 1, "a queue of messages"};
constexpr Time kPausePerByte = 5;
constexpr Time kPausePerMessage = 100;  // For copying them, even if none is saved.

std::vector<Message> read_messages(std::string_view bytes) {
  ArchiveReader archive(bytes, kSpoolFormat);
  std::vector<Message> messages;
  for (auto left = archive.get<std::uint32_t>(); left > 0; --left) {
    messages.push_back(
        {.subject = std::string(archive.get_bytes()), .body = std::string(archive.get_bytes())});
    // Or it is a change of a view, for which no later one stands either.
    messages.back().is_alert = messages.back().subject.empty();
  }
  return messages;
}

}  // namespace

Spool::Spool(StateFile file, Outbox& outbox) : file_(std::move(file)), outbox_(outbox) {
  file_.load([this](std::string_view bytes) {
    for (Message& message : read_messages(bytes)) outbox_.add(std::move(message));
  });
  holds_messages_ = outbox_.unsettled() > 0;
  revision_ = outbox_.revision();
}

void Spool::save_soon(const Message* taken) {
  if (steady_now() >= next_save_) save(taken);
}

void Spool::save(const Message* taken) {
  const std::uint64_t revision = outbox_.revision();
  if (revision == revision_) return;
  std::vector<Message> messages = outbox_.waiting();
  if (taken != nullptr) messages.insert(messages.begin(), *taken);
  const Time began = steady_now();
  next_save_ = began + kPausePerMessage * std::ssize(messages);
  std::erase_if(messages, [](const Message& message) { return message.on_settled != nullptr; });
  if (messages.empty() && !holds_messages_) return;
  ArchiveWriter archive(kSpoolFormat);
  archive.put(static_cast<std::uint32_t>(messages.size()));
  for (const Message& message : messages) {
    archive.put_bytes(message.subject);
    archive.put_bytes(message.body);
  }
  const std::string bytes = std::move(archive).finish();
  const bool saved = file_.save(bytes);
  // At most a fifth of the sender's time goes into saving.
  next_save_ += std::max(kPausePerByte * std::ssize(bytes), 5 * (steady_now() - began));
  if (!saved) return;
  holds_messages_ = !messages.empty();
  revision_ = revision;
}

void Spool::shrink() {
  if (!holds_messages_) return;
  outbox_.unsettled() == 0 ? save(nullptr) : save_soon(nullptr);
}

}  // namespace ldv::delivery
