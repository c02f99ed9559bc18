// The body that a webhook is sent for a reading.
#pragma once

#include <array>
#include <string>

#include "delivery/template.h"

namespace ldv::alert {

enum class Preset { kNone, kSlack, kDiscord, kNtfy, kTelegram, kTeams };

struct BodySpec {
  std::string body_template;
  std::string clear_template;
  std::string no_data_template;
  std::string stopped_template;
  Preset preset = Preset::kNone;
  std::string content_type;
  std::string picture_uri;
};

class WebhookBodies {
 public:
  // Throws if a template would not give what its content type says.
  explicit WebhookBodies(const BodySpec& spec, const std::string& uri = {});

  const std::string& content_type() const { return content_type_; }
  // If not, a body is the reading's JSON.
  bool has_template() const;
  std::string body_of(Reading reading) const;

 private:
  std::string link_for(Reading reading) const;

  std::string content_type_;
  delivery::Template picture_;
  // Both are in the order of State.
  std::array<delivery::Template, 3> jam_;
  std::array<delivery::Template, 3> stop_;
  delivery::Template other_;
};

}  // namespace ldv::alert
