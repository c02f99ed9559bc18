#include "channel/mail/transport.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <fstream>
#include <mutex>

#include "channel/mail/message.h"
#include "core/handle.h"
#include "core/text.h"
#include "format/record.h"
#include "format/text_decoder.h"
#include "http/reach.h"

namespace ldv::channel::mail {
namespace {

constexpr std::size_t kMostFetched = 256 << 10;
// To give up sooner on the answer to a whole message would send it twice (RFC 5321, 4.5.3.2.6).
constexpr Time kLongestAnswer = 600 * kSecond;

struct Upload {
  std::string_view rest;
  std::chrono::steady_clock::time_point deadline;  // For handing it all over.
  std::stop_token stop;
};

void* make_handle() {
  static std::once_flag once;
  std::call_once(once, curl_global_init, CURL_GLOBAL_DEFAULT);
  CURL* handle = curl_easy_init();
  if (handle == nullptr) throw Error(Error::Kind::kLimit, "libcurl cannot start.");
  return handle;
}

std::string read_password(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line))
    throw Error(Error::Kind::kRead, "cannot read a password from \"" + path + "\".");
  return std::string(trim(format::decode_text(line)));
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && http::reach_of_literal(host) == http::Reach::kMachine);
}

std::size_t append_bytes(char* bytes, std::size_t /*size*/, std::size_t count, void* text) {
  std::string& body = *static_cast<std::string*>(text);
  if (body.size() < 16 * kMostFetched) body.append(bytes, count);
  return count;
}

// A refusal stands until the server agrees to something other than our QUIT.
std::size_t keep_refusal(char* bytes, std::size_t /*size*/, std::size_t count, void* text) {
  const std::string_view line = trim({bytes, count});
  std::string& refusal = *static_cast<std::string*>(text);
  if (line.starts_with('4') || line.starts_with('5')) refusal = line;
  if (line.starts_with("250") || line.starts_with("354")) refusal.clear();
  return count;
}

std::size_t give_bytes(char* bytes, std::size_t /*size*/, std::size_t count, void* text) {
  std::string_view& rest = *static_cast<std::string_view*>(text);
  const std::size_t given = rest.copy(bytes, count);
  rest.remove_prefix(given);
  return given;
}

int check_stop(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
               curl_off_t /*unused*/) {
  return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

int check_upload(void* data, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                 curl_off_t /*unused*/) {
  const Upload& upload = *static_cast<Upload*>(data);
  const bool late = !upload.rest.empty() && std::chrono::steady_clock::now() > upload.deadline;
  return late || upload.stop.stop_requested() ? 1 : 0;
}

std::string imap_date(Time time) {
  constexpr std::array kMonths = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                  "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(time / kSecond / 86'400))};
  return absl::StrFormat("%u-%s-%d", static_cast<unsigned>(date.day()),
                         kMonths.at(static_cast<unsigned>(date.month()) - 1),
                         static_cast<int>(date.year()));
}

}  // namespace

MailServer::MailServer(http::Url url, const BrokerSettings& settings, std::stop_token stop)
    : url_(std::move(url)), settings_(settings), stop_(std::move(stop)), handle_(make_handle()) {}

MailServer::~MailServer() {
  if (stop_.stop_requested()) hang_up();
  curl_easy_cleanup(handle_);
}

// Or libcurl would say goodbye to a server that may be silent, and wait minutes for the answer.
void MailServer::hang_up() const {
  curl_socket_t socket = CURL_SOCKET_BAD;
  curl_easy_getinfo(handle_, CURLINFO_ACTIVESOCKET, &socket);
  if (socket != CURL_SOCKET_BAD) shutdown(socket, SHUT_RDWR);
}

MailServer::Receipt MailServer::send(const std::string& to, std::string_view message) {
  // The path is the name that we greet the server with.
  prepare(url_.path.size() > 1 ? ""
                               : (url_.path.empty() ? "/" : "") +
                                     settings_.from.substr(settings_.from.find('@') + 1));
  const Handle<curl_slist, curl_slist_free_all> recipients(curl_slist_append(nullptr, to.c_str()));
  Upload upload{message,
                std::chrono::steady_clock::now() + std::chrono::microseconds(settings_.timeout),
                stop_};
  const Time longest = settings_.timeout + kLongestAnswer;
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT_MS, static_cast<long>(longest / 1000));
  curl_easy_setopt(handle_, CURLOPT_SERVER_RESPONSE_TIMEOUT,
                   static_cast<long>(kLongestAnswer / kSecond));
  curl_easy_setopt(handle_, CURLOPT_XFERINFOFUNCTION, check_upload);
  curl_easy_setopt(handle_, CURLOPT_XFERINFODATA, &upload);
  curl_easy_setopt(handle_, CURLOPT_MAIL_FROM, settings_.from.c_str());
  curl_easy_setopt(handle_, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(handle_, CURLOPT_UPLOAD, 1L);
  curl_easy_setopt(handle_, CURLOPT_READFUNCTION, give_bytes);
  curl_easy_setopt(handle_, CURLOPT_READDATA, &upload.rest);
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode result = curl_easy_perform(handle_);
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, nullptr);
  curl_easy_setopt(handle_, CURLOPT_NOPROGRESS, 1L);
  if (result == CURLE_OK) return {};
  if (result == CURLE_ABORTED_BY_CALLBACK) fail(CURLE_OPERATION_TIMEDOUT);
  // Only what follows the recipient or the message itself is about this message.
  const bool at_recipient = std::string_view(detail.data()).starts_with("RCPT");
  if (last_reply_.empty() || last_reply_.starts_with("421") ||
      (!at_recipient && upload.rest.size() == message.size()))
    fail(result);
  using enum Receipt::Outcome;
  if (!at_recipient) return {last_reply_.starts_with('5') ? kBadMessage : kRefused, last_reply_};
  const bool unknown = last_reply_.size() > 4 && means_no_such_address(last_reply_.substr(4));
  return {unknown ? kNoSuchAddress : kRefused, last_reply_};
}

std::vector<std::uint32_t> MailServer::unanswered(Time since) {
  constexpr std::size_t kSurelyWhole = 50;
  command("NOOP");  // Or a connection that was kept need not know of new mail.
  const std::string wanted = "UNANSWERED UNDELETED SINCE " + imap_date(since);
  std::vector<std::uint32_t> uids = search(wanted);
  if (uids.size() <= kSurelyWhole) return uids;
  // libcurl cuts the middle out of a long line, which may join two numbers into another.
  return search(wanted + " UID 1:" + std::to_string(uids[kSurelyWhole - 1]));
}

std::vector<std::uint32_t> MailServer::search(const std::string& criteria) {
  const std::string answer = command("UID SEARCH " + criteria);
  std::vector<std::uint32_t> uids;
  for (const absl::string_view line : absl::StrSplit(answer, '\n')) {
    if (line.substr(0, 8) != "* SEARCH") continue;
    for (const absl::string_view word : absl::StrSplit(line, ' ')) {
      if (std::uint32_t uid = 0; absl::SimpleAtoi(word, &uid)) uids.push_back(uid);
    }
  }
  return uids;
}

std::string MailServer::fetch(std::uint32_t uid) {
  prepare(";UID=" + std::to_string(uid) + ";PARTIAL=0." + std::to_string(kMostFetched));
  const CURLcode result = curl_easy_perform(handle_);
  if (result != CURLE_OK && result != CURLE_REMOTE_FILE_NOT_FOUND) fail(result);
  return std::move(body_);
}

void MailServer::mark_answered(std::uint32_t uid) {
  command("UID STORE " + std::to_string(uid) + " +FLAGS.SILENT (\\Answered)");
}

void MailServer::prepare(const std::string& suffix) {
  body_.clear();
  last_reply_.clear();
  curl_easy_reset(handle_);
  curl_easy_setopt(handle_, CURLOPT_URL, (url_.text() + suffix).c_str());
  curl_easy_setopt(handle_, CURLOPT_PROTOCOLS_STR, "smtp,smtps,imap,imaps");
  curl_easy_setopt(handle_, CURLOPT_PROXY, "");
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT_MS, static_cast<long>(settings_.timeout / 1000));
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, append_bytes);
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, &body_);
  curl_easy_setopt(handle_, CURLOPT_HEADERFUNCTION, keep_refusal);
  curl_easy_setopt(handle_, CURLOPT_HEADERDATA, &last_reply_);
  curl_easy_setopt(handle_, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(handle_, CURLOPT_XFERINFOFUNCTION, check_stop);
  curl_easy_setopt(handle_, CURLOPT_XFERINFODATA, &stop_);
  if (!settings_.ca_file.empty())
    curl_easy_setopt(handle_, CURLOPT_CAINFO, settings_.ca_file.c_str());
  if (!is_loopback(url_.host) || !settings_.ca_file.empty()) {
    curl_easy_setopt(handle_, CURLOPT_USE_SSL,
                     static_cast<long>(url_.login.empty() ? CURLUSESSL_TRY : CURLUSESSL_ALL));
  }
  if (url_.login.empty()) return;
  const bool from_file = url_.login.password.empty() && !settings_.password_file.empty();
  curl_easy_setopt(handle_, CURLOPT_USERNAME, url_.login.user.c_str());
  curl_easy_setopt(
      handle_, CURLOPT_PASSWORD,
      (from_file ? read_password(settings_.password_file) : url_.login.password).c_str());
}

std::string MailServer::command(const std::string& text) {
  prepare("");
  curl_easy_setopt(handle_, CURLOPT_CUSTOMREQUEST, text.c_str());
  if (const CURLcode result = curl_easy_perform(handle_); result != CURLE_OK) fail(result);
  return std::move(body_);
}

void MailServer::fail(int result) const {
  hang_up();
  throw Error(Error::Kind::kWrite,
              "cannot use " + url_.text() + ": " +
                  curl_easy_strerror(static_cast<CURLcode>(result)) +
                  (last_reply_.empty() ? "" : "; it says " + format::excerpt(last_reply_)) + ".");
}

}  // namespace ldv::channel::mail
