// A double-ended queue that costs nothing while it is empty. There may be a million of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ldv {

class Ring {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  double operator[](std::size_t index) const { return values_[place(index)]; }
  double front() const { return (*this)[0]; }
  double back() const { return (*this)[size_ - 1]; }

  void push_back(double value) {
    if (size_ == values_.size()) {
      std::rotate(values_.begin(), values_.begin() + head_, values_.end());
      values_.resize(std::max<std::size_t>(2 * values_.size(), 2));
      head_ = 0;
    }
    values_[place(size_++)] = value;
  }
  void pop_back() { --size_; }
  void pop_front() {
    head_ = place(1);
    --size_;
  }

 private:
  std::uint32_t place(std::size_t index) const { return (head_ + index) & (values_.size() - 1); }

  std::vector<double> values_;  // Its size is a power of two.
  std::uint32_t head_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace ldv
