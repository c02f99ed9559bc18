#include "linear_road/fields.h"

#include <array>
#include <limits>

namespace ldv::linear_road {

Fields::Fields(AttributesView attributes) {
  const std::array<std::pair<std::string_view, std::int32_t*>, 7> numbers = {{{"lane", &lane},
                                                                              {"dir", &dir},
                                                                              {"seg", &seg},
                                                                              {"pos", &pos},
                                                                              {"vid", &vid},
                                                                              {"qid", &qid},
                                                                              {"day", &day}}};
  for (const auto& [name, value] : attributes) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      if (name == "topic") topic = *text;
    } else if (const auto* number = std::get_if<double>(&value)) {
#pragma GCC unroll 8
      for (const auto& [wanted, field] : numbers) {
        if (name == wanted) *field = whole_number(*number);
      }
    }
  }
}

std::int32_t whole_number(double number) {
  if (!(number >= 0 && number <= std::numeric_limits<std::int32_t>::max())) return -1;
  const auto whole = static_cast<std::int32_t>(number);
  return whole == number ? whole : -1;
}

void Answers::add(const Reading& cause, std::string_view topic, double value, Details details) {
  attributes_.clear();
  attributes_.add("topic", topic);
  for (const auto& [name, number] : details) attributes_.add(name, static_cast<double>(number));
  builder_.add({cause.source, kNoSeq, cause.time, value, attributes_.view()});
}

}  // namespace ldv::linear_road
