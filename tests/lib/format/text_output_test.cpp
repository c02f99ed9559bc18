#include "format/text_output.h"

#include <unistd.h>

#include <array>

#include "tests/support/test.h"

namespace ldv::format {
namespace {

TEST(a_reader_that_stalls_holds_nothing_up_and_misses_nothing) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  TextOutput output("/dev/fd/" + std::to_string(ends[1]));
  const std::atomic<bool> give_up = true;
  std::string text;
  for (int i = 0; text.size() < 100'000; ++i) text += std::to_string(i);
  output.write(text, give_up);

  std::string received;
  while (received.size() < text.size()) {
    std::string piece(text.size(), '\0');
    received.append(piece, 0, ::read(ends[0], piece.data(), piece.size()));
    output.write("", give_up);
  }
  EXPECT(received == text);
}

}  // namespace
}  // namespace ldv::format
