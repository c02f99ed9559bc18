// ldv export
#include "store/export.h"

#include <cstdio>
#include <memory>

#include "tools/command.h"

namespace ldv::tools {

Command export_command() {
  const auto request = std::make_shared<store::ExportRequest>();
  return {
      "export",
      "Write history as CSV to standard output",
      {{"DB", &request->database, "A file of ldvstoresink mode=append, or of ldv watch --history"},
       {"--dataset", &request->dataset, "The dataset, if there are several"},
       {"--source", &request->source, "Only this source, or this camera and its zones"},
       {"--since", &request->since, "From this time, as in 2026-01-31T18:00, yesterday or 7d"},
       {"--until", &request->until, "Up to this time, which is left out"},
       {"--every", &request->every, "A row of mean, min and max for each period, as in 15m or 1d"},
       {"--timezone", &request->timezone, "For all times, as in Europe/Paris (default: UTC)"},
       {"--jams", &request->jams, "A row for each jam, newest first, in place of the readings"}},
      [request] {
        store::export_csv(*request, [](std::string_view text) {
          std::fwrite(text.data(), 1, text.size(), stdout);
        });
        return 0;
      }};
}

}  // namespace ldv::tools
