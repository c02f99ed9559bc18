// ldv sql
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "channel/service.h"
#include "channel/session.h"
#include "core/clock.h"
#include "format/limits.h"
#include "format/record_table.h"
#include "format/text_decoder.h"
#include "tools/command.h"

namespace ldv::tools {
namespace {

struct SqlArguments {
  std::string database;
  std::vector<std::string> statements;
  std::string encoding;
};

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

channel::Session::Output make_output() {
  const auto warn = [](const std::string& message) {
    std::fprintf(stderr, "ldv: warning: %s\n", message.c_str());
  };
  if (isatty(STDOUT_FILENO) == 0) {
    const auto row = [](std::string_view json) {
      print(json);
      print("\n");
    };
    return {row, [] { std::fflush(stdout); }, warn};
  }
  const auto table = std::make_shared<format::RecordTable>();
  const auto row = [table](std::string_view json) {
    table->add(json);
    if (table->full()) print(table->take());
  };
  return {row, [table] { print(table->take()); }, warn};
}

// Waits for some input, and takes what follows at once, up to about `wanted` bytes. A long
// statement is read from its start each time, so the wait for more of it is longer. False at the
// end.
bool gather(std::string& bytes, std::size_t unfinished) {
  constexpr std::size_t kPiece = 1U << 20U;
  std::array<char, 64 << 10> buffer{};
  // A piece at a time once the limit is near.
  const std::size_t wanted =
      std::max(kPiece, std::min(unfinished, format::kMaxDocumentBytes - unfinished));
  pollfd input = {STDIN_FILENO, POLLIN};
  do {
    const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (size < 0) {
      throw Error(Error::Kind::kRead,
                  std::string("cannot read the input: ") + std::strerror(errno) + ".");
    }
    if (size == 0) return false;
    bytes.append(buffer.data(), size);
  } while (bytes.size() < wanted && poll(&input, 1, unfinished > kPiece ? 1000 : 1) > 0);
  return true;
}

// On a terminal, an error ends only its statement.
void read_standard_input(channel::Session& session, const std::string& encoding) {
  const bool typed = isatty(STDIN_FILENO) != 0;
  format::TextDecoder decoder({.encoding = encoding});
  for (bool more = true; more;) {
    if (typed) std::fputs(session.is_within_statement() ? "...> " : "ldv> ", stderr);
    std::string bytes;
    more = gather(bytes, session.unfinished());
    const std::string_view text = decoder.decode(bytes, !more);
    try {
      session.read(text, !more, wall_now());
    } catch (const Error& error) {
      if (!typed) throw;
      std::fprintf(stderr, "ldv: %s\n", error.what());
    }
    if (session.unfinished() > format::kMaxDocumentBytes) {
      throw Error(Error::Kind::kLimit, std::string("a statement ") +
                                           format::document_too_large().what() +
                                           ". Close its quotes and brackets, or split it.");
    }
  }
}

int run_sql(const SqlArguments& request) {
  format::check_encoding(request.encoding);
  channel::Session session(request.database, make_output());
  for (const std::string& text : request.statements) {
    session.read(format::decode_text(text), true, wall_now());
  }
  if (request.statements.empty()) read_standard_input(session, request.encoding);
  session.finish();
  return 0;
}

}  // namespace

Command sql_command() {
  const auto request = std::make_shared<SqlArguments>();
  return {
      "sql",
      "Declare datasets, feeds, brokers and channels, subscribe, and query",
      {{"DB", &request->database, "The database, which is made if it is missing"},
       {"STATEMENTS", &request->statements, "If there are none, they are read from standard input"},
       {"--encoding", &request->encoding, "The encoding of standard input, such as windows-1251"}},
      [request] { return run_sql(*request); }};
}

}  // namespace ldv::tools
