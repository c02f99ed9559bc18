// What a subcommand of `ldv` is: a description of its arguments, and a function to run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ldv::tools {

// Plain data, so that only main.cpp has to compile the parser.
struct Argument {
  // "NAME" is positional and required, and "[NAME]" optional; "--name" is an option;
  // "--name,!--no-name" is a switch.
  std::string name;
  // Its value is the default. A double is a duration, and must be above 0. A list may be empty.
  std::variant<std::string*, double*, unsigned*, bool*, std::optional<bool>*,
               std::vector<std::string>*>
      target;
  std::string help;
  std::string variable;  // Of the environment, which may give it instead.
  bool required = false;
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  // Owns the arguments' targets. Returns the exit status, or throws.
  std::function<int()> run;
  std::vector<Command> subcommands;
};

Command cameras_list_command();
Command cameras_check_command();
Command cameras_evaluate_command();
Command cameras_reset_command();
Command channels_command();
Command export_command();
Command sql_command();
Command watch_command();
Command run_command();
Command worker_command();
Command linear_road_command();

}  // namespace ldv::tools
