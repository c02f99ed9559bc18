// Bytes in any of our formats, turned into readings or a view.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "format/output.h"
#include "format/parse_options.h"

namespace ldv::format {

// What it skips is counted in the tally. What it cannot go on from is thrown.
class Parser {
 public:
  // With `live`, nothing waits for later input that would help to read it. Throws if an option is
  // wrong.
  Parser(const ParseOptions& options, bool live, Tally& tally, Receiver receiver);
  ~Parser();

  // Hands the receiver all that these bytes complete.
  void read(std::string_view bytes);
  // Ends the input, and throws if nothing in it was good.
  void finish();
  // Reads a whole input of its own, whatever became of the one before. A feed's items that were in
  // an earlier one are left out.
  void read_document(std::string_view bytes);

  // The whole view, if that is what the input holds.
  std::optional<ViewBatch> key() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws if an option is wrong.
void check_options(const ParseOptions& options);

}  // namespace ldv::format
