// Immutable bytes behind a single pointer, shared between threads without copying.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ldv {

// Half the size of a shared_ptr, which counts when there is one in every reading of a window.
class SharedText {
 public:
  SharedText() = default;
  explicit SharedText(std::string_view text);
  SharedText(const SharedText& other) noexcept : block_(other.block_) {
    if (block_ != nullptr) block_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  SharedText(SharedText&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  SharedText& operator=(SharedText other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~SharedText() {
    if (block_ != nullptr) release();
  }

  bool empty() const { return block_ == nullptr; }
  std::string_view view() const {
    if (empty()) return {};
    return {reinterpret_cast<const char*>(block_ + 1), block_->size};
  }
  bool operator==(const SharedText& other) const {
    return block_ == other.block_ || view() == other.view();
  }

 private:
  // The bytes follow it in the same allocation.
  struct Block {
    std::atomic<std::uint32_t> owners;
    std::uint32_t size;
  };

  void release() noexcept;

  Block* block_ = nullptr;
};

}  // namespace ldv
