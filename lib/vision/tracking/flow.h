// Sparse optical flow between one frame and the next: where each vehicle has gone.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vision/image/luma.h"
#include "vision/tracking/track.h"

namespace ldv::vision {

class FramePair {
 public:
  FramePair();
  FramePair(FramePair&& other) noexcept;
  FramePair& operator=(FramePair&& other) noexcept;
  ~FramePair();

  // The newer frame becomes the older. `frame` is on the fine grid.
  void add(LumaView frame);

  // How far each box has moved, or nothing for one that is lost. The search starts at its guess.
  std::vector<std::optional<Vector>> follow(std::span<const Box> boxes,
                                            std::span<const Vector> guesses) const;
  // How far the scenery has moved, as for a camera that sways or is held in the hand.
  Vector sway(std::span<const Box> vehicles) const;

 private:
  struct Pyramids;
  std::unique_ptr<Pyramids> pyramids_;
};

}  // namespace ldv::vision
