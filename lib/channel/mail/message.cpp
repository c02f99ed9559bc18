#include "channel/mail/message.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <gmime/gmime.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "channel/mail/own_words.h"
#include "core/handle.h"
#include "core/text.h"
#include "format/record.h"
#include "format/text_decoder.h"

namespace ldv::channel::mail {
namespace {

constexpr std::size_t kLongestAddress = 254;

void start_gmime() {
  static std::once_flag once;
  std::call_once(once, g_mime_init);
}

std::string text_or_none(const char* text) { return text == nullptr ? "" : text; }

std::string take_text(char* text) {
  const Handle<char> owned(text);
  return text_or_none(text);
}

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; }

bool is_made_of(std::string_view text, std::string_view marks) {
  return !text.empty() && !text.starts_with('.') && !text.ends_with('.') &&
         text.find("..") == std::string_view::npos && std::ranges::all_of(text, [&](char c) {
           return absl::ascii_isalnum(c) || marks.find(c) != std::string_view::npos;
         });
}

std::optional<Mailbox> only_mailbox(InternetAddressList* list) {
  if (list == nullptr || internet_address_list_length(list) != 1) return std::nullopt;
  InternetAddress* one = internet_address_list_get_address(list, 0);
  if (!INTERNET_ADDRESS_IS_MAILBOX(one)) return std::nullopt;
  const std::string given =
      text_or_none(internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(one)));
  const std::size_t at = given.find('@');
  if (at == std::string::npos || given.size() > kLongestAddress) return std::nullopt;
  const std::string domain = take_text(g_hostname_to_ascii(given.c_str() + at + 1));
  if (!is_made_of(given.substr(0, at), ".#$&'*+/=?^_{}~-") || !is_made_of(domain, ".-")) return {};
  return Mailbox{text_or_none(internet_address_get_name(one)), given.substr(0, at + 1) + domain};
}

// In lower case.
std::string header_of(GMimeMessage* message, const char* name) {
  return lower(trim(text_or_none(g_mime_object_get_header(GMIME_OBJECT(message), name))));
}

bool has_type(GMimeObject* part, const char* type, const char* subtype) {
  return part != nullptr &&
         g_mime_content_type_is_type(g_mime_object_get_content_type(part), type, subtype);
}

bool is_automatic(GMimeMessage* message, const std::optional<Mailbox>& from) {
  const auto has = [&](const char* name) { return !header_of(message, name).empty(); };
  const std::string sender =
      from ? format::fold_name(from->address.substr(0, from->address.find('@'))) : "";
  return (has("Auto-Submitted") && !header_of(message, "Auto-Submitted").starts_with("no")) ||
         is_any(header_of(message, "Precedence"), {"bulk", "junk", "list", "auto_reply"}) ||
         std::ranges::any_of(std::array{"List-Id", "List-Unsubscribe", "X-Autoreply",
                                        "X-Autorespond", "X-Failed-Recipients"},
                             has) ||
         header_of(message, "Return-Path") == "<>" ||
         has_type(g_mime_message_get_mime_part(message), "multipart", "report") ||
         is_any(sender, {"", "mailerdaemon", "postmaster", "noreply", "donotreply"});
}

// The first text of that subtype that is neither attached nor in an enclosed message.
std::string find_text(GMimeObject* part, const char* subtype) {
  if (GMIME_IS_MULTIPART(part)) {
    for (int i = 0; i < g_mime_multipart_get_count(GMIME_MULTIPART(part)); ++i) {
      std::string text = find_text(g_mime_multipart_get_part(GMIME_MULTIPART(part), i), subtype);
      if (!text.empty()) return text;
    }
  }
  if (!GMIME_IS_TEXT_PART(part) || !has_type(part, "text", subtype) ||
      g_mime_part_is_attachment(GMIME_PART(part))) {
    return "";
  }
  std::string text =
      format::decode_text(take_text(g_mime_text_part_get_text(GMIME_TEXT_PART(part))));
  const auto has_parameter = [&](const char* name, const char* value) {
    return absl::EqualsIgnoreCase(
        text_or_none(g_mime_object_get_content_type_parameter(part, name)), value);
  };
  if (has_parameter("format", "flowed"))
    return join_flowed_lines(text, has_parameter("delsp", "yes"));
  return trim(text).empty() ? "" : text;
}

void add_text(GMimeMultipart* parts, const char* subtype, const std::string& text) {
  const Handle<GMimeTextPart> part(g_mime_text_part_new_with_subtype(subtype));
  const std::string valid = take_text(g_utf8_make_valid(text.data(), std::ssize(text)));
  const Handle<GMimeStream> bytes(g_mime_stream_mem_new_with_buffer(valid.data(), valid.size()));
  const Handle<GMimeDataWrapper> content(
      g_mime_data_wrapper_new_with_stream(bytes.get(), GMIME_CONTENT_ENCODING_DEFAULT));
  g_mime_text_part_set_charset(part.get(), "utf-8");
  g_mime_part_set_content(GMIME_PART(part.get()), content.get());
  g_mime_part_set_content_encoding(GMIME_PART(part.get()), GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
  g_mime_multipart_add(parts, GMIME_OBJECT(part.get()));
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, is_control, ' ');
  return take_text(g_utf8_make_valid(text.data(), std::ssize(text)));
}

// As it is: GMime would encode or fold a long URI.
void add_raw_header(GMimeObject* message, const char* name, const std::string& value) {
  g_mime_object_append_header(message, name, "-", nullptr);
  g_mime_header_set_raw_value(
      g_mime_header_list_get_header(g_mime_object_get_header_list(message), name),
      (' ' + value + '\n').c_str());
}

bool is_plain_id(std::string_view id) {
  return !id.empty() && id.size() < kLongestAddress && std::ranges::all_of(id, [](char c) {
    return absl::ascii_isgraph(c) && c != '<' && c != '>';
  });
}

}  // namespace

std::optional<Mailbox> read_mailbox(std::string_view text) {
  start_gmime();
  text = trim(text);
  if (text.size() > 2 * kLongestAddress || std::ranges::any_of(text, is_control) ||
      !g_utf8_validate(text.data(), std::ssize(text), nullptr)) {
    return std::nullopt;
  }
  const Handle<InternetAddressList> list(
      internet_address_list_parse(nullptr, std::string(text).c_str()));
  // GMime passes over what it cannot read, such as a second address after a space.
  return std::ranges::count(text, '@') == 1 &&
                 (text.ends_with('>') || text.find_first_of(" ,;") == std::string_view::npos)
             ? only_mailbox(list.get())
             : std::nullopt;
}

// 5.1.7 and 5.1.8 are about the sender, and 5.1.0 may be.
bool means_no_such_address(std::string_view status) {
  const std::string_view code = status.substr(0, status.find_first_not_of("0123456789."));
  return code == "5.1.1" || code == "5.1.2" || code == "5.1.3" || code == "5.1.6" ||
         code == "5.1.10";
}

Incoming read_message(std::string_view bytes) {
  start_gmime();
  const Handle<GMimeStream> stream(g_mime_stream_mem_new_with_buffer(bytes.data(), bytes.size()));
  const Handle<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()));
  const Handle<GMimeMessage> message(g_mime_parser_construct_message(parser.get(), nullptr));
  if (!message) return {.is_automatic = true};
  GMimeObject* body = g_mime_message_get_mime_part(message.get());
  Incoming incoming{.from = only_mailbox(g_mime_message_get_from(message.get())),
                    .id = text_or_none(g_mime_message_get_message_id(message.get())),
                    .subject = text_or_none(g_mime_message_get_subject(message.get())),
                    .text = find_text(body, "plain"),
                    .is_reply = !header_of(message.get(), "In-Reply-To").empty()};
  if (incoming.text.empty()) incoming.text = text_of_html(find_text(body, "html"));
  incoming.is_automatic = is_automatic(message.get(), incoming.from);
  constexpr std::string_view kStatus = "\nStatus: ";
  const std::size_t status = bytes.find(kStatus);
  incoming.reports_no_such_address = has_type(body, "multipart", "report") &&
                                     status != std::string_view::npos &&
                                     means_no_such_address(bytes.substr(status + kStatus.size()));
  return incoming;
}

std::string write_message(const Outgoing& outgoing) {
  start_gmime();
  const Handle<GMimeMessage> message(g_mime_message_new(TRUE));
  GMimeObject* object = GMIME_OBJECT(message.get());
  g_mime_message_add_mailbox(message.get(), GMIME_ADDRESS_TYPE_FROM,
                             outgoing.from.name.empty() ? nullptr : outgoing.from.name.c_str(),
                             outgoing.from.address.c_str());
  g_mime_message_add_mailbox(message.get(), GMIME_ADDRESS_TYPE_TO, nullptr, outgoing.to.c_str());
  g_mime_message_set_subject(message.get(), on_one_line(outgoing.subject).c_str(), "utf-8");
  g_mime_message_set_message_id(message.get(), outgoing.id.c_str());
  const Handle<GDateTime, g_date_time_unref> date(
      g_date_time_new_from_unix_utc(outgoing.date / kSecond));
  g_mime_message_set_date(message.get(), date.get());

  const bool answers = is_plain_id(outgoing.in_reply_to);
  if (answers) {
    add_raw_header(object, "In-Reply-To", '<' + outgoing.in_reply_to + '>');
    add_raw_header(object, "References", '<' + outgoing.in_reply_to + '>');
  }
  add_raw_header(object, "Auto-Submitted", answers ? "auto-replied" : "auto-generated");
  add_raw_header(object, "X-Auto-Response-Suppress", "All");
  std::string uris;
  for (const std::string& uri : outgoing.unsubscribe)
    uris += (uris.empty() ? "<" : ",\n <") + uri + '>';
  add_raw_header(object, "List-Unsubscribe", uris);
  if (uris.starts_with("<http"))
    add_raw_header(object, "List-Unsubscribe-Post", "List-Unsubscribe=One-Click");

  const Handle<GMimeMultipart> parts(g_mime_multipart_new_with_subtype("alternative"));
  g_mime_multipart_set_boundary(parts.get(), "=_part");  // Quoted-printable text cannot hold it.
  add_text(parts.get(), "plain", outgoing.text);
  add_text(parts.get(), "html", outgoing.html);
  g_mime_message_set_mime_part(message.get(), GMIME_OBJECT(parts.get()));

  const Handle<GMimeFormatOptions, g_mime_format_options_free> options(g_mime_format_options_new());
  g_mime_format_options_set_newline_format(options.get(), GMIME_NEWLINE_FORMAT_DOS);
  return take_text(g_mime_object_to_string(object, options.get()));
}

}  // namespace ldv::channel::mail
