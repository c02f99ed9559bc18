#include "cluster/agreement.h"

#include "tests/support/test.h"

namespace ldv::cluster {
namespace {

std::string bound(const std::string& type, const std::string& parameter, const std::string& value) {
  return "<Predicate xsi:type='wsla:" + type + "'><SLAParameter>" + parameter +
         "</SLAParameter><Value>" + value + "</Value></Predicate>";
}

Time read(const std::string& expression, const std::string& more = "") {
  return read_agreement(
      "<wsla:SLA xmlns:wsla='urn:w' xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>"
      "<ServiceDefinition><Operation>"
      "<SLAParameter name='Toll' unit='milliseconds'><Metric>ResponseTime</Metric></SLAParameter>"
      "<SLAParameter name='Delay' unit='hours'/></Operation></ServiceDefinition><Obligations>\n"
      "<ServiceLevelObjective name='o'><Obliged>us</Obliged><Expression>" +
      expression +
      "</Expression><EvaluationEvent>NewValue</EvaluationEvent></ServiceLevelObjective>" + more +
      "</Obligations></wsla:SLA>");
}

std::string guarantee(const std::string& action) {
  return "<ActionGuarantee><Expression><Predicate xsi:type='Violation'/></Expression>"
         "<QualifiedAction><Action xsi:type='" +
         action + "'/></QualifiedAction></ActionGuarantee>";
}

TEST(the_tightest_bound_on_latency_counts) {
  EXPECT_EQ(read(bound("Less", "Latency", "1.5"), guarantee("Notification")), 1'500'000);
  EXPECT_EQ(read("<And><Expression>" + bound("Less", "Latency", "2") + "</Expression><Expression>" +
                 bound("LessEqual", "Toll", "250") + "</Expression></And>"),
            250'000);
}

TEST(any_other_term_is_refused_with_its_line) {
  const std::string good = bound("Less", "Latency", "1");
  EXPECT_ERROR(read(bound("Greater", "Latency", "1")), "line 2 the condition \"Greater\"");
  EXPECT_ERROR(read(bound("Less", "Throughput", "1")), "\"Throughput\"");
  EXPECT_ERROR(read(bound("Less", "Delay", "1")), "\"hours\"");
  EXPECT_ERROR(read(bound("Less", "Latency", "soon")), "Value");
  EXPECT_ERROR(read("<Or><Expression>" + good + "</Expression></Or>"), "\"Or\"");
  EXPECT_ERROR(read(good, guarantee("PayPenalty")), "Notification");
  EXPECT_ERROR(read(good, "<Bonus/>"), "Bonus");
  EXPECT_ERROR(read_agreement("<SLA/>"), "no bound");
  EXPECT_ERROR(read_agreement_file("missing.xml"), "missing.xml");
}

}  // namespace
}  // namespace ldv::cluster
