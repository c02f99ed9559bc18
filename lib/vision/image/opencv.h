// Handing our pictures to OpenCV.
#pragma once

#include <opencv2/core.hpp>

#include "vision/image/luma.h"

namespace ldv::vision {

// It shares the pixels, and is only to be read.
inline cv::Mat as_mat(LumaView view) {
  return {view.height, view.width, CV_8U, const_cast<std::uint8_t*>(view.data),
          static_cast<std::size_t>(view.stride)};
}

// Cameras are already spread over the cores. Within a loop of its own, OpenCV starts no threads.
template <typename Work>
void on_this_thread(const Work& work) {
  cv::parallel_for_({0, 1}, [&](const cv::Range&) { work(); });
}

}  // namespace ldv::vision
