// This worker's part of a catalogue that several share.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "camera/entry.h"
#include "core/tally.h"

namespace ldv::gst {

struct ShareOptions {
  std::string cluster_uri;  // NATS servers. Empty: nothing is shared.
  std::string cluster_group = "cameras";
  std::string cluster_credentials_file;
  std::string cluster_ca_file;
  std::string cluster_cert_file;
  std::string cluster_key_file;
};

class CameraShare {
 public:
  // Throws if the cluster cannot be reached.
  CameraShare(const ShareOptions& options, Tally& tally);
  CameraShare(const CameraShare&) = delete;
  CameraShare& operator=(const CameraShare&) = delete;
  ~CameraShare();

  // Looks at the leases again, and says whether the share has changed.
  bool refresh();
  std::vector<camera::Entry> own(std::vector<camera::Entry> entries) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv::gst
