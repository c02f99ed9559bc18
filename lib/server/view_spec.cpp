#include "server/view_spec.h"

#include <algorithm>

#include "core/error.h"
#include "view/f1/summary.h"
#include "view/f2/group_operator.h"
#include "view/selector/selector.h"

namespace ldv::server {
namespace {

constexpr std::size_t kMaxStages = 8;
// A condition is run on every reading.
constexpr std::size_t kMaxConditionBytes = 8192;

template <typename Make>
auto checked(const char* parameter, Make make) {
  try {
    return make();
  } catch (const Error& error) {
    const std::string message = error.what();
    http::refuse(message.starts_with(parameter) ? message : parameter + (": " + message));
  }
}

ViewSpec::Window take_window(http::Query& query, Time max_ttl) {
  ViewSpec::Window window;
  const std::optional<double> ttl = query.take_amount("ttl");
  window.ttl = ttl ? from_seconds(*ttl) : std::min(window.ttl, max_ttl);
  if (window.ttl == 0 || window.ttl > max_ttl) {
    http::refuse("ttl must be above 0 and at most this server's max-ttl, " +
                 to_text(to_seconds(max_ttl)) + ".");
  }
  if (const auto tau = query.take_amount("tau")) window.tau = from_seconds(*tau);
  window.tau = std::min(window.tau, window.ttl);
  window.topic = query.take("topic");
  window.where = query.take("where");
  if (window.where.size() > kMaxConditionBytes) {
    http::refuse("where is longer than " + std::to_string(kMaxConditionBytes) + " bytes.");
  }
  if (checked("where", [&] { return Selector(window.where); }).matches_everything()) {
    window.where.clear();
  }
  return window;
}

std::vector<ViewSpec::Stage> take_f2(http::Query& query) {
  const std::vector<std::string> ops = query.take_all("f2");
  std::vector<std::string> groups = query.take_all("group-by");
  if (ops.size() > kMaxStages)
    http::refuse("f2 may be given " + std::to_string(kMaxStages) + " times.");
  const bool paired = groups.size() > 1;
  if (paired && groups.size() != ops.size())
    http::refuse("give group-by once, or once for each f2.");
  groups.resize(std::max<std::size_t>(groups.size(), 1));

  std::vector<ViewSpec::Stage> stages;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (ops[i].empty() || ops[i] == "all") continue;
    stages.push_back({ops[i], groups[paired ? i : 0]});
    // From here on each group is one row, so the later operators are meant across groups.
    if (checked("f2", [&] { return make_f2_operator(ops[i], 0); }).makes_rows && !paired) {
      groups[0].clear();
    }
  }
  return stages;
}

}  // namespace

ViewSpec ViewSpec::take_from(http::Query& query, Time max_ttl) {
  ViewSpec spec{.window = take_window(query, max_ttl)};
  spec.f1.by = query.take("field", spec.f1.by);
  spec.f1.op = query.take("f1", spec.f1.op);
  checked("f1", [&] { return make_summary(spec.f1.op, Field(spec.f1.by)); });
  spec.f2 = take_f2(query);
  return spec;
}

}  // namespace ldv::server
