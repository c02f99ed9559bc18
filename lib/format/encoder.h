// The writing half of a format.
#pragma once

#include <string>

#include "format/view_step.h"
#include "view/readings.h"

namespace ldv::format {

// One encoder writes one stream, of readings or of a view. Each call appends to `out`. Unless the
// stream is live, an encoder may hold some back until later.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  virtual void write(const ReadingBatch& batch, std::string& out) = 0;
  virtual void write(const ViewStep& step, std::string& out) = 0;
  // The view has not changed up to `time`.
  virtual void advance(Time /*time*/, std::string& /*out*/) {}
  // Writes what is held back.
  virtual void flush(std::string& /*out*/) {}
};

// One JSON object, with no line end.
void append_json_reading(std::string& out, const Reading& reading);

// An attribute that is hidden by the reading's own field of that name, and so is not written.
inline bool is_shadowed(std::string_view name, const Reading& reading) {
  return name == "source" || name == "time" || name == "seq" ||
         (name == "value" && !is_absent(reading.value));
}

}  // namespace ldv::format
