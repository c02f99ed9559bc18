// Cuts a stream of JSON values apart, however its text arrives, and goes on after a broken one.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "core/counter.h"
#include "core/error.h"
#include "format/document.h"
#include "format/json/json_extent.h"
#include "format/json/json_shape.h"

namespace ldv::format {

class JsonStream {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;

    // Returns whether the value was one flat record. Lines like it then go to on_record().
    virtual bool on_value(const Node& root, std::uint64_t line) = 0;
    virtual void on_record(const Record& record) = 0;
    // `cause` is "bad-line" or "over-limit".
    virtual void on_reject(Counter cause, const std::string& message) = 0;
  };

  explicit JsonStream(Reader& reader) : reader_(reader) {}

  // `input` is UTF-8. With `last`, it ends. Throws if a value is too large to look past.
  void read(std::string_view input, bool last);

 private:
  enum class Skip { kNothing, kLine, kDocument };

  bool step(bool last);
  void consume(std::size_t length);
  void skip();
  Error over_limit() const;
  bool read_known_shape(std::string_view text);
  bool read_value(bool last);
  void read_complete(std::string_view text, std::size_t lines);
  void learn_shape(std::string_view text, const Node& root);
  void reject(Counter cause, const std::string& reason);

  Reader& reader_;
  std::string buffer_;
  std::string_view rest_;
  char last_ = 0;
  std::uint64_t line_ = 1;
  Skip skip_ = Skip::kNothing;
  std::size_t skipped_ = 0;
  std::optional<JsonExtent> extent_;  // Of the value that `rest_` starts with.
  bool by_lines_ = false;             // A line has been one reading.
  std::list<JsonShape> shapes_;       // The last used is first.
};

}  // namespace ldv::format
