// Hands a change from the application's thread to a streaming thread.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

namespace ldv::gst {

// Holds the latest value only.
template <typename T>
class Mailbox {
 public:
  void post(T value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::move(value);
  }
  std::optional<T> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(value_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace ldv::gst
