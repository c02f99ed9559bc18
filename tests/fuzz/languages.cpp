// What users write: selectors, zones, templates, statements, agreements and e-mail.
#include "alert/template.h"
#include "channel/language/dialect.h"
#include "channel/language/statements.h"
#include "channel/mail/message.h"
#include "channel/mail/own_words.h"
#include "cluster/agreement.h"
#include "tests/fuzz/fuzzer.h"
#include "view/selector.h"
#include "vision/zones.h"

namespace ldv::fuzz {
namespace {

void read_statements(std::string_view input) {
  for (channel::Lexer lexer(input, 1, true); !lexer.rest().empty();) {
    const channel::Statement statement = channel::parse_statement(lexer);
    if (const auto* made = std::get_if<channel::CreateChannel>(&statement.action)) {
      channel::join_distances(channel::to_sqlite(made->body, made->channel.parameters));
    }
  }
}

}  // namespace

void take(std::string_view input) {
  AttributesBuilder attributes;
  attributes.add("name", std::string_view("Zürich")).add("lat", 47.4).add("open", true);
  const Reading reading{"a", 1, kSecond, 0.5, attributes.view()};
  attempt([&] { Selector(input).matches(reading); });
  attempt([&] { alert::Template(input, alert::Escaping::kSlack).fill(reading); });
  attempt([&] {
    for (const vision::Zone& zone : vision::parse_zones(input)) vision::rasterise(zone, 16, 12);
  });
  attempt([&] { read_statements(input); });
  attempt([&] { cluster::read_agreement(input); });
  channel::mail::own_lines(channel::mail::read_message(input).text, "us@example.org");
}

}  // namespace ldv::fuzz
