// A file or standard output, written so that a reader who has stopped cannot hang the writer.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

namespace ldv::format {

class TextOutput {
 public:
  // Standard output if `path` is empty or "-". A file is emptied first.
  explicit TextOutput(std::string path);
  TextOutput(const TextOutput&) = delete;
  TextOutput& operator=(const TextOutput&) = delete;
  ~TextOutput();

  // Waits for a slow reader until `give_up` is set. What is left then goes out with the next call.
  void write(std::string_view text, const std::atomic<bool>& give_up);
  bool has_unwritten() const { return !unwritten_.empty(); }

  // Whether this is standard output, and that is a terminal that can redraw.
  bool is_terminal() const;
  std::size_t terminal_height() const;

 private:
  [[noreturn]] void fail(const char* action) const;

  std::string path_;
  int descriptor_;
  bool may_block_ = true;
  std::string unwritten_;
};

}  // namespace ldv::format
