#include "channel/site/inputs.h"

#include <absl/strings/substitute.h>

#include "channel/form/known_values.h"
#include "channel/form/typed_values.h"
#include "channel/mail/prose.h"
#include "core/text.h"
#include "format/text_decoder.h"

namespace ldv::channel::site {
namespace {

using absl::Substitute;
using form::Input;
using mail::escape_html;

// What a value that is not in the input's list is posted under.
std::string other_name(const Input& input) { return "ldv-other." + input.name; }

std::string value_in(const Filling& filling, const std::string& name) {
  const auto found = filling.values.find(name);
  return found == filling.values.end() ? "" : found->second;
}

// The attributes that tie a control to what is said of it at the top of the form.
std::string marks_of(const Filling& filling, const std::string& name) {
  const auto mistake = std::ranges::find(filling.mistakes, name, &form::Mistakes::Mistake::input);
  if (mistake == filling.mistakes.end()) return "";
  return Substitute(R"( aria-invalid="true" aria-describedby="mistake-$0")",
                    mistake - filling.mistakes.begin());
}

std::string labelled(const std::string& label, std::string_view hint, const std::string& control) {
  return Substitute("<label>$0 <small>$1</small>$2</label>\n", escape_html(label),
                    escape_html(hint), control);
}

std::string text_input(const Filling& filling, const std::string& name, const std::string& more) {
  return Substitute(R"(<input name="$0" value="$1"$2$3>)", escape_html(name),
                    escape_html(value_in(filling, name)), more, marks_of(filling, name));
}

std::string list_input(const Filling& filling, const std::string& name,
                       const std::vector<form::Choice>& choices, const std::string& more) {
  const std::string chosen = value_in(filling, name);
  std::string options = "<option></option>";
  for (const form::Choice& choice : choices) {
    const std::string value = form::cell_text(choice.value);
    options += Substitute(R"(<option value="$0"$1>$2</option>)", escape_html(value),
                          value == chosen ? " selected" : "", escape_html(choice.label));
  }
  return Substitute(R"(<select name="$0"$1$2>$3</select>)", escape_html(name), more,
                    marks_of(filling, name), options);
}

std::string other_input(const Filling& filling, const Input& input) {
  const std::string name = other_name(input);
  const bool is_new = input.unknown == Input::Unknown::kFine;
  return Substitute(
      "<details$0><summary>Not in the list?</summary>\n$1</details>\n",
      value_in(filling, name).empty() ? "" : " open",
      labelled(is_new ? "A new one" : "Another",
               is_new ? "" : "nothing matches until there is one that is spelt exactly so",
               text_input(filling, name, "")));
}

}  // namespace

Filling::Filling(const form::Offer& offer, http::Query& posted) {
  values[kAddressField] = posted_value(posted, kAddressField);
  for (const Input& input : offer.inputs) {
    for (const std::string& name : {input.name, other_name(input)})
      values.try_emplace(name, posted_value(posted, name));
  }
}

std::string Filling::typed(const Input& input) const {
  const std::string other(trim(value_in(*this, other_name(input))));
  return other.empty() || input.known_in.empty() ? value_in(*this, input.name) : '"' + other + '"';
}

std::string posted_value(http::Query& posted, const std::string& name) {
  const std::vector<std::string> values = posted.take_all(name);
  return values.empty() ? "" : format::decode_text(values[0]);
}

std::string hidden_input(std::string_view name, std::string_view value) {
  return Substitute("<input type=\"hidden\" name=\"$0\" value=\"$1\">\n", escape_html(name),
                    escape_html(value));
}

std::string address_input(const Filling& filling) {
  return labelled(
      "Your e-mail address", "",
      text_input(filling, kAddressField, R"( type="email" autocomplete="email" required)"));
}

std::string mistakes_of(const Filling& filling) {
  std::string html;
  for (std::size_t i = 0; i < filling.mistakes.size(); ++i) {
    html += Substitute("<p role=\"alert\" id=\"mistake-$0\">$1</p>\n", i,
                       escape_html(filling.mistakes[i].text));
  }
  return html;
}

InputWriter::InputWriter(store::Database& database, const BrokerSettings& settings,
                         const form::Offers& offers, const Filling& filling, std::string publisher)
    : database_(database),
      settings_(settings),
      offers_(offers),
      filling_(filling),
      publisher_(std::move(publisher)) {}

std::string InputWriter::write(const form::Offer& offer) const {
  std::string html;
  std::string of_record;
  for (const Input& input : offer.inputs) {
    if (std::ranges::count(offer.inputs, input.name, &Input::longitude) > 0) continue;
    (offer.is_channel() && !input.is_parameter() ? of_record : html) +=
        input.longitude.empty() ? write(offer, input) : write_place(offer, input);
  }
  if (of_record.empty()) return html;
  return html +
         "<fieldset><legend>About you</legend>\n<small>If you have given this before, you may "
         "leave it empty.</small>\n" +
         of_record + "</fieldset>\n";
}

std::string InputWriter::write(const form::Offer& offer, const Input& input) const {
  const std::string value = value_in(filling_, input.name);
  if (!input.is_asked()) return value.empty() ? "" : hidden_input(input.name, value);
  const form::KnownValues known(database_, input, publisher_);
  if (filling_.keys_are_fixed && input.is_key()) {
    return Substitute("<p><b>$0</b><br>$1</p>\n", escape_html(input.label),
                      escape_html(known.label_of(value))) +
           hidden_input(input.name, value);
  }
  const bool is_whole = input.is_parameter() || offer.kind == form::Offer::Kind::kPublication;
  const std::string required = is_whole && input.is_needed() ? " required" : "";
  const std::string optional = input.is_needed() ? "" : "optional";
  if (input.kind == Input::Kind::kFlag) {
    return labelled(input.label, optional,
                    list_input(filling_, input.name, {{true, "Yes"}, {false, "No"}}, required));
  }
  const std::vector<form::Choice> choices = known.choices();
  if (input.unknown == Input::Unknown::kRefused) {
    return labelled(input.label, choices.empty() ? "you have none yet: add one first" : optional,
                    list_input(filling_, input.name, choices, required));
  }
  if (!choices.empty()) {
    return labelled(input.label, optional, list_input(filling_, input.name, choices, "")) +
           other_input(filling_, input);
  }
  const std::string hint(form::hint_for(input));
  return labelled(input.label, hint + (hint.empty() || optional.empty() ? "" : ", ") + optional,
                  text_input(filling_, input.name, required));
}

// form.js adds the button and the map.
std::string InputWriter::write_place(const form::Offer& offer, const Input& latitude) const {
  const Input& longitude = *std::ranges::find(offer.inputs, latitude.longitude, &Input::name);
  std::string inputs = write(offer, latitude) + write(offer, longitude);
  if (filling_.keys_are_fixed && (latitude.is_key() || longitude.is_key())) return inputs;
  std::string map;
  if (!settings_.tiles.empty()) {
    map = Substitute(R"( data-tiles="$0" data-credit="$1")", escape_html(settings_.tiles),
                     escape_html(settings_.tiles_credit));
    if (const auto area = form::known_area(database_, offers_)) {
      const auto [south, west, north, east] = *area;
      map += Substitute(R"( data-area="[[$0,$1],[$2,$3]]")", south, west, north, east);
    }
  }
  return Substitute("<div class=\"place\"$0>\n$1</div>\n", map, inputs);
}

}  // namespace ldv::channel::site
