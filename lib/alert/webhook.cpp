#include "alert/webhook.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <utility>

#include "alert/picture_posts.h"
#include "core/backoff.h"
#include "core/error.h"
#include "core/text.h"

namespace ldv::alert {
namespace {

constexpr Time kSpoolPeriod = kSecond;
// The picture may be what makes them fail, and the words matter more.
constexpr unsigned kAttemptsWithPicture = 4;

std::string server_of(const std::string& address) {
  const http::Url url = http::Url::parse(address);
  if (url.is_http() && !url.host.empty()) return url.server();
  throw Error(Error::Kind::kSetting,
              std::string(address.empty() ? "no uri is set" : "uri is no HTTP address") +
                  ". Set uri=https://...");
}

// The status counts, whatever becomes of the answer's body. 303 points to the POST's outcome.
bool is_taken(const http::Response& response) {
  return response.status / 100 == 2 || response.status == 303;
}

// Sending it again would only hold up the messages behind it.
bool is_final_refusal(const http::Response& response) {
  const int status = response.status;
  return response.error.empty() && status < 500 && status != 408 && status != 425 && status != 429;
}

// A receiver may quote the request, and any longer word of its path or headers may be a password.
std::string without_secrets(std::string text, const http::Request& request) {
  constexpr std::size_t kShortestSecret = 6;
  const http::Url url = http::Url::parse(request.url);
  std::vector<std::string> secrets = list_items(url.path + url.query, "/?&=");
  std::ranges::copy(list_items(http::percent_decode(url.path + url.query), "/?&=:"),
                    std::back_inserter(secrets));
  for (const std::string& header : request.headers) {
    if (header.starts_with("Content-Type:")) continue;
    std::ranges::copy(list_items(header.substr(header.find(':') + 1), " "),
                      std::back_inserter(secrets));
  }
  std::erase_if(secrets, [](const std::string& word) {
    return word.size() < kShortestSecret || word == "chat_id";
  });
  if (!url.login.password.empty()) secrets.push_back(url.login.password);
  if (url.path.size() > 1) secrets.push_back(url.path);
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  for (const std::string& secret : secrets) absl::StrReplaceAll({{secret, "***"}}, &text);
  return http::redact(text);
}

// With the start of the answer, in which a chat service gives its reason.
std::string describe_failure(const http::Response& response, const http::Request& request) {
  constexpr std::size_t kLongestReason = 200;
  if (!response.error.empty() || trim(response.body).empty()) return response.problem();
  std::string reason = without_secrets(response.body.substr(0, 20 * kLongestReason), request);
  absl::RemoveExtraAsciiWhitespace(&reason);
  std::ranges::replace(reason, '\n', ' ');
  if (reason.size() > kLongestReason) reason.replace(kLongestReason, kNowhere, "...");
  return response.problem() + " (it says: " + reason + ')';
}

}  // namespace

Webhook::Webhook(http::Request request, Preset preset, http::TlsOptions tls,
                 std::optional<StateFile> file, delivery::Outbox& outbox, Tally& tally)
    : request_(std::move(request)),
      preset_(preset),
      server_(server_of(request_.url)),
      outbox_(outbox),
      tally_(tally),
      client_(std::move(tls)) {
  if (file) spool_.emplace(std::move(*file), outbox_);
  thread_ = std::thread([this] { run(); });
}

Webhook::~Webhook() {
  outbox_.close();
  answer_.set_interrupted(true);
  thread_.join();
}

void Webhook::run() {
  std::optional<delivery::Message> message;
  while ((message = outbox_.wait_and_take()) && deliver(*message)) {
    outbox_.settle(*message);
    if (spool_) spool_->shrink();
  }
  if (spool_) spool_->save(message ? &*message : nullptr);
}

bool Webhook::deliver(const delivery::Message& message) {
  if (spool_ && outbox_.unsettled() > 1) spool_->save_soon(&message);
  unsigned failures = 0;
  request_.body = message.body;
  std::optional<http::Request> pictured;
  if (message.picture) pictured = with_picture(preset_, request_, *message.picture);
  while (const auto response = post(pictured.value_or(request_), message)) {
    if (is_taken(*response)) {
      tally_.count("sent");
      return true;
    }
    if (pictured && (is_final_refusal(*response) || failures + 1 == kAttemptsWithPicture)) {
      pictured.reset();
      continue;
    }
    if (is_final_refusal(*response)) {
      tally_.drop("rejected", [&] {
        return server_ + " refused a message with " + describe_failure(*response, request_) +
               ", so it is dropped. Check uri, headers and the template.";
      });
      return true;
    }
    if (spool_) spool_->save_soon(&message);
    outbox_.report("failed-attempt",
                   "cannot post to " + server_ + ": " + describe_failure(*response, request_));
    if (!pause(std::max(Backoff().pause(failures++), response->retry_after), message)) break;
  }
  return false;
}

bool Webhook::pause(Time duration, const delivery::Message& message) {
  for (; duration > 0; duration -= kSpoolPeriod) {
    if (!outbox_.pause(std::min(duration, kSpoolPeriod))) return false;
    if (spool_) spool_->save_soon(&message);
  }
  return true;
}

std::optional<http::Response> Webhook::post(http::Request request,
                                            const delivery::Message& message) {
  client_.fetch(std::move(request),
                [this](http::Response response) { *answer_.lock() = std::move(response); });
  for (;;) {
    if (auto answer = answer_.lock();
        answer.wait([&] { return answer->has_value(); }, kSpoolPeriod) || answer.interrupted()) {
      return std::exchange(*answer, std::nullopt);
    }
    if (spool_) spool_->save_soon(&message);
  }
}

}  // namespace ldv::alert
