#include "elements/camera/camera_share.h"

#include <utility>

#include "core/error.h"

#ifdef LDV_HAS_CLUSTER
#include "cluster/group.h"
#endif

namespace ldv::gst {

#ifdef LDV_HAS_CLUSTER

struct CameraShare::State {
  State(const ShareOptions& options, Tally& tally)
      : group({options.cluster_uri, options.cluster_credentials_file, options.cluster_ca_file,
               options.cluster_cert_file, options.cluster_key_file},
              options.cluster_group, tally) {}

  bool refresh() { return std::exchange(share, group.share()) != share; }
  bool holds(const std::string& id) const { return share.holds(id); }

  cluster::Group group;
  cluster::Share share;
};

#else

struct CameraShare::State {
  State(const ShareOptions& /*options*/, Tally& /*tally*/) {
    throw Error(Error::Kind::kSetting,
                "cluster-uri is set, but this build lacks the feature cluster.");
  }

  static bool refresh() { return false; }
  static bool holds(const std::string& /*id*/) { return true; }
};

#endif

CameraShare::CameraShare(const ShareOptions& options, Tally& tally)
    : state_(options.cluster_uri.empty() ? nullptr : std::make_unique<State>(options, tally)) {}

CameraShare::~CameraShare() = default;

bool CameraShare::refresh() { return state_ && state_->refresh(); }

std::vector<camera::Entry> CameraShare::own(std::vector<camera::Entry> entries) const {
  if (state_)
    std::erase_if(entries, [&](const auto& entry) { return !state_->holds(entry.camera->id); });
  return entries;
}

}  // namespace ldv::gst
