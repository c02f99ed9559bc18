// An f1 operator: one value per source, kept up to date as readings arrive and expire.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "view/custom_operators.h"
#include "view/readings.h"
#include "view/window/window_replica.h"

namespace ldv {

// The field that is summarised.
class Field {
 public:
  explicit Field(std::string name) : name_(std::move(name)), is_value_(name_ == "value") {}

  const std::string& name() const { return name_; }
  bool is_value() const { return is_value_; }
  // Not finite if the reading has no number there.
  double operator()(const Entry& entry) const { return is_value_ ? entry.value : attribute(entry); }

 private:
  double attribute(const Entry& entry) const;

  std::string name_;
  bool is_value_;
};

struct Sample {
  Time stamp;
  double value;
};

// A source's readings that have a number in `field`, oldest first. This takes linear time.
std::vector<Sample> samples_of(const WindowReplica& window, Slot slot, const Field& field);

class Summary : public WindowReplica::Observer {
 public:
  // For a source that is present. Not finite if it has no row.
  virtual double value(const WindowReplica& window, Slot slot) = 0;
  // Whether the value changes when a reading lapses.
  virtual bool watches_current() const { return false; }
};

// Throws if `op` is unknown or its argument is bad.
std::unique_ptr<Summary> make_summary(std::string_view op, const Field& field,
                                      const CustomOperators& custom = {});

}  // namespace ldv
