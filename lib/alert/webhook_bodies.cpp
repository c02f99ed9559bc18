#include "alert/webhook_bodies.h"

#include <algorithm>

#include "alert/alert.h"
#include "core/error.h"
#include "core/text.h"
#include "delivery/items.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"
#include "http/reach.h"
#include "http/url.h"

namespace ldv::alert {
namespace {

bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) return text.ends_with(']');
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

std::string content_type_of(const BodySpec& spec) {
  if (!spec.content_type.empty()) return spec.content_type;
  const std::string& first = spec.body_template.empty() ? spec.clear_template : spec.body_template;
  const bool is_json =
      looks_like_json(first) ||
      (spec.preset == Preset::kNone ? first.empty() : spec.preset != Preset::kNtfy);
  return is_json ? "application/json" : "text/plain; charset=utf-8";
}

delivery::Escaping escaping_of(Preset preset, const std::string& content_type) {
  if (preset == Preset::kSlack) return delivery::Escaping::kSlack;
  if (preset == Preset::kDiscord) return delivery::Escaping::kDiscord;
  if (preset == Preset::kTelegram || preset == Preset::kTeams) return delivery::Escaping::kJson;
  const std::string type = format::fold_name(content_type);
  const auto has = [&](const char* part) { return type.find(part) != std::string::npos; };
  if (has("json")) return delivery::Escaping::kJson;
  if (has("urlencoded")) return delivery::Escaping::kUrl;
  return has("xml") || has("html") ? delivery::Escaping::kMarkup : delivery::Escaping::kNone;
}

delivery::Template checked(const char* property, const std::string& text,
                           delivery::Escaping escaping) {
  delivery::Template result(text, escaping);
  const bool is_json = escaping == delivery::Escaping::kJson ||
                       escaping == delivery::Escaping::kSlack ||
                       escaping == delivery::Escaping::kDiscord;
  try {
    if (is_json && !text.empty()) format::read_json(result.fill({.source = "source"}));
  } catch (const Error&) {
    throw Error(
        Error::Kind::kSetting,
        std::string(property) + " " + format::excerpt(text) +
            R"( does not give JSON. Write it as {"text":"Jam at {name}"}, or set content-type.)");
  }
  return result;
}

using format::Json;

// For the presets' own words. A source's id has its zone in it already.
std::string place_of(const Reading& reading, bool with_carriageway) {
  std::string name = to_text(reading.field("name"));
  std::string part = to_text(reading.field("zone"));
  if (name.empty() && !part.empty()) return std::string(reading.source);
  if (name.empty()) name = reading.source;
  if (part.empty() && with_carriageway) part = to_text(own_field(reading, "carriageway"));
  return part.empty() ? name : name + " (" + part + ')';
}

Json telegram_message(const std::string& words, const std::string& uri) {
  constexpr std::string_view kChat = "chat_id=";
  Json message = Json::object();
  for (const std::string& parameter : list_items(http::Url::parse(uri).query, "?&")) {
    if (!parameter.starts_with(kChat)) continue;
    message.add("chat_id", http::percent_decode(parameter.substr(kChat.size())));
  }
  return message.add("text", words);
}

// An Adaptive Card. Unlike a TextBlock, a TextRun takes nothing for Markdown.
Json teams_message(const std::string& words, bool with_link) {
  const Json run = Json::object().add("type", "TextRun").add("text", words);
  const Json text =
      Json::object().add("type", "RichTextBlock").add("inlines", Json::array().add(run));
  Json card = Json::object().add("type", "AdaptiveCard").add("version", "1.2");
  card.add("body", Json::array().add(text));
  if (with_link) {
    Json open = Json::object().add("type", "Action.OpenUrl").add("title", "Picture");
    card.add("actions", Json::array().add(open.add("url", "{picture}")));
  }
  Json attachment = Json::object().add("contentType", "application/vnd.microsoft.card.adaptive");
  return Json::object()
      .add("type", "message")
      .add("attachments", Json::array().add(attachment.add("content", card)));
}

std::string preset_body(const BodySpec& spec, const std::string& uri, std::string words) {
  // Nobody who reads a chat can follow a link to this machine's loopback.
  const bool with_link =
      !spec.picture_uri.empty() && words.find("{picture}") == std::string::npos &&
      http::reach_of_literal(http::Url::parse(spec.picture_uri).host) != http::Reach::kMachine;
  if (spec.preset == Preset::kTeams) return teams_message(words, with_link).text();
  if (with_link) words += "\n{picture}";
  if (spec.preset == Preset::kNtfy) return words;
  if (spec.preset == Preset::kTelegram) return telegram_message(words, uri).text();
  if (spec.preset == Preset::kSlack)
    return Json::object().add("text", words).add("mrkdwn", false).text();
  const Json nobody = Json::object().add("parse", Json::array());
  return Json::object().add("content", words).add("allowed_mentions", nobody).text();
}

}  // namespace

WebhookBodies::WebhookBodies(const BodySpec& spec, const std::string& uri)
    : content_type_(content_type_of(spec)), picture_(spec.picture_uri, delivery::Escaping::kUrl) {
  const delivery::Escaping escaping = escaping_of(spec.preset, content_type_);
  const auto choose = [&](const char* property, const std::string& own, const char* words) {
    if (spec.preset != Preset::kNone && !looks_like_json(own)) {
      return delivery::Template(preset_body(spec, uri, own.empty() ? words : own), escaping);
    }
    return checked(property, own.empty() ? spec.body_template : own, escaping);
  };
  const auto of_stop = [&](const char* words) {
    return choose("stopped-template", spec.stopped_template, words);
  };
  const delivery::Template raised =
      choose("template", spec.body_template, "Jam at {ldv.place}: congestion is {rounded}.");
  other_ = choose("template", spec.body_template, "{ldv.place}: {rounded}");
  jam_ = {choose("clear-template", spec.clear_template, "The jam at {ldv.place} has cleared."),
          raised,
          choose("no-data-template", spec.no_data_template,
                 "No data from {ldv.place}, which was jammed when last seen.")};
  stop_ = {of_stop("The stopped vehicle at {ldv.place} has gone."),
           of_stop("A vehicle has stopped at {ldv.place}, and has stood for {rounded} s."),
           of_stop("No data from {ldv.place}, where a vehicle stood when last seen.")};
}

bool WebhookBodies::has_template() const {
  return !std::ranges::all_of(jam_, &delivery::Template::empty) || !stop_[0].empty();
}

// {ldv.id} is the alert's id, whether or not its source has an attribute called id.
std::string WebhookBodies::link_for(Reading reading) const {
  const std::string id = id_of(reading);
  AttributesBuilder attributes;
  reading.attributes = attributes.add("ldv.id", id).add_missing(reading.attributes).view();
  return picture_.fill(reading);
}

std::string WebhookBodies::body_of(Reading reading) const {
  const bool is_stop = to_text(reading.field("topic")) == kStopTopic;
  const auto state =
      delivery::is_removed_row(reading) && !state_of(reading) ? State::kCleared : state_of(reading);
  const delivery::Template* chosen =
      state ? &(is_stop ? stop_ : jam_).at(static_cast<std::size_t>(*state)) : &other_;
  AttributesBuilder attributes;
  if (!picture_.empty()) attributes.add("picture", link_for(reading));
  if (!chosen->empty())
    attributes.add("ldv.place", place_of(reading, !is_stop && state == State::kRaised));
  if (!chosen->empty() && std::isfinite(reading.value)) {
    attributes.add("rounded",
                   is_stop ? std::round(reading.value) : std::round(reading.value * 100) / 100);
  }
  reading.attributes = attributes.add_missing(reading.attributes).view();
  return chosen->empty() ? delivery::json_of(reading) : chosen->fill(reading);
}

}  // namespace ldv::alert
