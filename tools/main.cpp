// The ldv command, for the few jobs that are not pipelines.
#include <glib.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "core/log.h"
#include "http/url.h"
#include "tools/command.h"

namespace ldv::tools {
namespace {

constexpr int kFailure = 1;
constexpr int kMisuse = 2;

// Enough for the view server's clients and the cameras' connections, at their defaults.
constexpr rlim_t kWantedDescriptors = 8192;

class StandardErrorLog : public DebugLog::Hook {
 public:
  bool is_on() const override { return true; }
  void write(const std::string& message, SourceLocation /*where*/) const override {
    std::fprintf(stderr, "DEBUG: %s\n", message.c_str());
  }
};

// Call before GStreamer starts. What the user has put into GST_DEBUG comes later, and so wins.
void be_verbose() {
  static const StandardErrorLog hook;
  DebugLog::set_for_process(hook);
  const char* chosen = g_getenv("GST_DEBUG");
  g_setenv("GST_DEBUG", ("ldv*:5," + std::string(chosen != nullptr ? chosen : "")).c_str(), TRUE);
}

// The usual limit of 1,024 is a soft one, which a program may raise.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= kWantedDescriptors) return;
  limit.rlim_cur = std::min(kWantedDescriptors, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

Command all_commands() {
  return {.name = "ldv",
          .help = "Live Data Views: the jobs that are not pipelines",
          .subcommands = {
#ifdef LDV_HAS_CAMERAS
              {.name = "cameras",
               .help = "Look after cameras and their catalogues",
               .subcommands = {cameras_list_command(), cameras_check_command(),
                               cameras_evaluate_command(), cameras_reset_command()}},
#endif
              export_command(),
#ifdef LDV_HAS_SERVER
              watch_command(),
#endif
              sql_command(),
              channels_command(),
              run_command(),
#ifdef LDV_HAS_CLUSTER
              worker_command(),
              linear_road_command(),
#endif
          }};
}

void add_argument(CLI::App& app, const Argument& argument) {
  if (auto* const* list = std::get_if<std::vector<std::string>*>(&argument.target)) {
    app.add_option(argument.name, **list, argument.help);
    return;
  }
  CLI::Option* option = nullptr;
  const bool optional = argument.name.starts_with('[');
  if (auto* const* flag = std::get_if<bool*>(&argument.target)) {
    option = app.add_flag(argument.name, **flag, argument.help);
  } else if (auto* const* unset = std::get_if<std::optional<bool>*>(&argument.target)) {
    option = app.add_flag_function(
        argument.name, [on = *unset](std::int64_t count) { *on = count > 0; }, argument.help);
  } else if (auto* const* count = std::get_if<unsigned*>(&argument.target)) {
    option = app.add_option(argument.name, **count, argument.help)
                 ->type_name("N")
                 ->capture_default_str();
  } else if (auto* const* number = std::get_if<double*>(&argument.target)) {
    option = app.add_option(argument.name, **number, argument.help)
                 ->check(CLI::Range(1e-3, 1e9).description(""))
                 ->type_name("SECONDS")
                 ->capture_default_str();
  } else {
    option =
        app.add_option(optional ? argument.name.substr(1, argument.name.size() - 2) : argument.name,
                       *std::get<std::string*>(argument.target), argument.help);
  }
  option->required(argument.required || !(optional || argument.name.starts_with('-')));
  option->envname(argument.variable);
}

void describe(CLI::App& app, const Command& command, const Command*& chosen, bool& verbose) {
  for (const Argument& argument : command.arguments) add_argument(app, argument);
  if (command.run || app.get_parent() == nullptr) {
    app.add_flag_callback(
        "--verbose", [&] { verbose = true; }, "Log what is done, and why, to standard error");
  }
  for (const Command& subcommand : command.subcommands) {
    describe(*app.add_subcommand(subcommand.name, subcommand.help), subcommand, chosen, verbose);
  }
  if (command.run) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(1);
  }
}

// The parser says only "A subcommand is required", also of a misspelt one.
std::string explain(const CLI::App& app, const CLI::Error& error) {
  if (const auto given = app.get_subcommands(); !given.empty()) return explain(*given[0], error);
  std::string names;
  for (const CLI::App* command : app.get_subcommands({})) {
    names += (names.empty() ? "" : ", ") + command->get_name();
  }
  if (names.empty()) return error.what();
  const auto words = app.remaining();
  return (words.empty() ? "a command is needed" : '"' + words[0] + "\" is no command") +
         ". Give one of " + names + '.';
}

int run_command_line(int argc, char** argv) {
  const Command commands = all_commands();
  const Command* chosen = nullptr;
  CLI::App app(commands.help, commands.name);
  app.set_version_flag("--version", "ldv " LDV_VERSION);
  app.failure_message([](const CLI::App* root, const CLI::Error& error) {
    return "ldv: " + http::redact(explain(*root, error)) + "\nRun with --help for more.\n";
  });
  bool verbose = false;
  describe(app, commands, chosen, verbose);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMisuse;
  }
  if (verbose) be_verbose();
  raise_descriptor_limit();
  const int status = chosen != nullptr ? chosen->run() : kMisuse;
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  std::perror("ldv: cannot write the output");
  return kFailure;
}

}  // namespace
}  // namespace ldv::tools

int main(int argc, char** argv) {
  try {
    return ldv::tools::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("ldv: out of memory\n", stderr);
    return ldv::tools::kFailure;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ldv: %s\n", error.what());
    return ldv::tools::kFailure;
  }
}
