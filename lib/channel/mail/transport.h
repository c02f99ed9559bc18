// SMTP and IMAP, on libcurl. A login only crosses a network inside TLS.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "channel/broker_settings.h"

namespace ldv::channel::mail {

// It keeps its connection between calls. They throw if the server cannot be used at all.
class MailServer {
 public:
  struct Receipt {
    enum class Outcome {
      kTaken,
      kRefused,     // It may be taken later.
      kBadMessage,  // The server has read it, and will never take it.
      kNoSuchAddress
    };

    Outcome outcome = Outcome::kTaken;
    std::string reply;  // The server's, to a message that it did not take.
  };

  MailServer(http::Url url, const BrokerSettings& settings, std::stop_token stop);
  MailServer(const MailServer&) = delete;
  MailServer& operator=(const MailServer&) = delete;
  ~MailServer();

  // SMTP.
  Receipt send(const std::string& to, std::string_view message);

  // IMAP. Messages are known by their UID. Of many that are unanswered, it gives the first few.
  std::vector<std::uint32_t> unanswered(Time since);
  // Only the start of a large one.
  std::string fetch(std::uint32_t uid);
  void mark_answered(std::uint32_t uid);

 private:
  void prepare(const std::string& suffix);
  std::vector<std::uint32_t> search(const std::string& criteria);
  std::string command(const std::string& text);
  void hang_up() const;
  [[noreturn]] void fail(int result) const;

  http::Url url_;
  BrokerSettings settings_;
  std::stop_token stop_;
  void* handle_;
  std::string body_;
  std::string last_reply_;
};

}  // namespace ldv::channel::mail
