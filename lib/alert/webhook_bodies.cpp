#include "alert/webhook_bodies.h"

#include "alert/tracker.h"
#include "core/error.h"
#include "core/text.h"
#include "delivery/items.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"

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
  const bool is_json = spec.preset != Preset::kNone || first.empty() || looks_like_json(first);
  return is_json ? "application/json" : "text/plain; charset=utf-8";
}

delivery::Escaping escaping_of(Preset preset, const std::string& content_type) {
  if (preset != Preset::kNone)
    return preset == Preset::kSlack ? delivery::Escaping::kSlack : delivery::Escaping::kDiscord;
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

std::string preset_body(const BodySpec& spec, std::string words) {
  if (!spec.picture_uri.empty() && words.find("{picture}") == std::string::npos) {
    words += "\n{picture}";
  }
  using format::Json;
  if (spec.preset == Preset::kSlack)
    return Json::object().add("text", words).add("mrkdwn", false).text();
  const Json nobody = Json::object().add("parse", Json::array());
  return Json::object().add("content", words).add("allowed_mentions", nobody).text();
}

}  // namespace

WebhookBodies::WebhookBodies(const BodySpec& spec)
    : content_type_(content_type_of(spec)), picture_(spec.picture_uri, delivery::Escaping::kUrl) {
  const delivery::Escaping escaping = escaping_of(spec.preset, content_type_);
  const auto choose = [&](const char* property, const std::string& own, const char* words) {
    if (spec.preset != Preset::kNone && !looks_like_json(own)) {
      return delivery::Template(preset_body(spec, own.empty() ? words : own), escaping);
    }
    return checked(property, own.empty() ? spec.body_template : own, escaping);
  };
  raised_ = choose("template", spec.body_template, "Jam at {name}: congestion is {rounded}.");
  other_ = choose("template", spec.body_template, "{name}: {rounded}");
  cleared_ = choose("clear-template", spec.clear_template, "The jam at {name} has cleared.");
  no_data_ = choose("no-data-template", spec.no_data_template,
                    "No data from {name}, which was jammed when last seen.");
}

bool WebhookBodies::has_template() const {
  return !other_.empty() || !cleared_.empty() || !no_data_.empty();
}

std::string WebhookBodies::body_of(Reading reading) const {
  const delivery::Template* chosen = delivery::is_removed_row(reading) ? &cleared_ : &other_;
  if (const auto state = state_of(reading)) {
    chosen = *state == State::kCleared ? &cleared_ : &no_data_;
    if (*state == State::kRaised) chosen = &raised_;
  }
  AttributesBuilder attributes;
  if (!picture_.empty()) attributes.add("picture", picture_.fill(reading));
  if (!chosen->empty() && std::isfinite(reading.value)) {
    attributes.add("rounded", std::round(reading.value * 100) / 100);
  }
  reading.attributes = attributes.add_missing(reading.attributes).view();
  return chosen->empty() ? delivery::json_of(reading) : chosen->fill(reading);
}

}  // namespace ldv::alert
