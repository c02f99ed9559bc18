// What users write: selectors, operators, durations, zones, templates, agreements and URLs'
// queries.
#include "cluster/agreement.h"
#include "delivery/template.h"
#include "format/time/duration.h"
#include "http/exchange.h"
#include "server/view_spec.h"
#include "tests/fuzz/fuzzer.h"
#include "view/f1/summary.h"
#include "view/f2/group_operator.h"
#include "view/selector/selector.h"
#include "vision/image/zones.h"

namespace ldv::fuzz {

void take(std::string_view input) {
  AttributesBuilder attributes;
  attributes.add("name", std::string_view("Zürich")).add("lat", 47.4).add("open", true);
  const Reading reading{"a", 1, kSecond, 0.5, attributes.view()};
  attempt([&] { Selector(input).matches(reading); });
  attempt([&] { make_summary(input, Field("value")); });
  attempt([&] { make_f2_operator(input, 0); });
  attempt([&] { format::read_duration("ttl", input); });
  attempt([&] { delivery::Template(input, delivery::Escaping::kSlack).fill(reading); });
  attempt([&] {
    for (const vision::Zone& zone : vision::parse_zones(input)) vision::rasterise(zone, 16, 12);
  });
  attempt([&] { cluster::read_agreement(input); });
  attempt([&] {
    try {
      http::Query query(input);
      server::ViewSpec::take_from(query, 3600 * kSecond);
      query.finish();
    } catch (const http::Refusal&) {
    }
  });
}

}  // namespace ldv::fuzz
