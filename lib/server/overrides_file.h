// The file of the user's changes to cameras, which ldvcamsrc reloads when it is saved.
#pragma once

#include <string>
#include <string_view>

#include "camera/catalog/tuning.h"
#include "camera/listing.h"

namespace ldv::server {

// The file is read afresh for each call, so that edits made by hand are kept. One that cannot be
// understood is never overwritten. All throw a Refusal.
class OverridesFile {
 public:
  // `path` is empty if the server has none.
  explicit OverridesFile(std::string path) : path_(std::move(path)) {}

  // {"version":1,"cameras":{"ID":{…}}}
  std::string all() const;
  // One camera's object, which may be empty.
  std::string of(const std::string& camera) const;
  // Replaces that object with `json`, and returns it as it was saved. `listed` may be null.
  std::string replace(const std::string& camera, std::string_view json,
                      const camera::Listed* listed) const;

  camera::Overrides load() const;
  std::string json_of(const camera::Tuning& tuning) const;

 private:
  std::string path_;
};

}  // namespace ldv::server
