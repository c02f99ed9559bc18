// The text of ldvalert's state file.
//
// Version 2 is JSON Lines, so that it can be added to. After the line with the version, a line is
// an alert with its number, a source's open alert with the number 0, or how far a receiver has got.
// A later line wins. Version 1 was one document that listed the open alerts.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "alert/alert.h"

namespace ldv::alert {

struct SavedAlerts {
  std::vector<Alert> open;
  std::map<std::uint64_t, Alert> given;        // By number.
  std::map<std::string, std::uint64_t> taken;  // The last number, by receiver.
};

std::string version_line();
std::string alert_line(const Alert& alert, std::uint64_t number = 0);
std::string receiver_line(const std::string& receiver, std::uint64_t taken);

// Throws if the text is damaged, or of another version. What a crash has left of a last write is
// passed over.
SavedAlerts load_alerts(std::string_view text);

}  // namespace ldv::alert
