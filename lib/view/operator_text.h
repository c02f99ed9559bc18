// The text of an `op` property, NAME or NAME:ARGUMENT, and the tables that it is looked up in.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ldv {

// Each accessor throws an error that says what the operator takes.
class OperatorText {
 public:
  explicit OperatorText(std::string_view text);

  const std::string& name() const { return name_; }
  const std::string& argument() const { return argument_; }
  bool has_argument() const { return has_argument_; }

  double number(const char* wanted = "a number") const;
  // A whole number, at least 1.
  std::size_t count(const char* wanted = "a whole number from 1") const;
  [[noreturn]] void refuse(const std::string& wanted) const;

 private:
  std::string name_;
  std::string argument_;
  bool has_argument_;
};

// For a user's operator, which alone knows whether it takes one.
inline constexpr std::nullopt_t kAnyArgument = std::nullopt;

template <typename Made>
struct OperatorEntry {
  std::string name;
  // How the argument is shown in a list of operators. If it is "", none is allowed.
  std::optional<std::string> argument;
  std::function<Made(const OperatorText&)> make;
};

[[noreturn]] void refuse_unknown_operator(const OperatorText& text, const std::string& known);

// The last entry of that name makes the operator. Users' own come last, so that a module keeps
// working when a later release adds an operator of the same name.
template <typename Made>
Made make_operator(const std::vector<OperatorEntry<Made>>& table, std::string_view op) {
  const OperatorText text(op);
  const OperatorEntry<Made>* found = nullptr;
  std::string known;
  for (const auto& entry : table) {
    if (entry.name == text.name()) found = &entry;
    known += (known.empty() ? "" : ", ") + entry.name + entry.argument.value_or("");
  }
  if (found == nullptr) refuse_unknown_operator(text, known);
  if (found->argument == "" && text.has_argument()) text.refuse("no argument");
  return found->make(text);
}

}  // namespace ldv
