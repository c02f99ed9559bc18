#include "view/operator_text.h"

#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "core/value.h"

namespace ldv {
namespace {

constexpr double kMaxCount = 1e9;

}  // namespace

OperatorText::OperatorText(std::string_view text)
    : name_(trim(text.substr(0, text.find(':')))),
      has_argument_(text.find(':') != std::string_view::npos) {
  if (has_argument_) argument_ = trim(text.substr(text.find(':') + 1));
}

double OperatorText::number(const char* wanted) const {
  const auto parsed = parse_number(argument_);
  if (!parsed) refuse(wanted);
  return *parsed;
}

std::size_t OperatorText::count(const char* wanted) const {
  const double parsed = number(wanted);
  if (parsed < 1 || parsed > kMaxCount || parsed != std::trunc(parsed)) refuse(wanted);
  return static_cast<std::size_t>(parsed);
}

void OperatorText::refuse(const std::string& wanted) const {
  throw Error(Error::Kind::kSetting, "op=" + name_ + (has_argument_ ? ":" + argument_ : "") + ": " +
                                         name_ + " takes " + wanted + " after a colon");
}

void refuse_unknown_operator(const OperatorText& text, const std::string& known) {
  throw Error(Error::Kind::kSetting,
              "unknown operator \"" + text.name() + "\". Set op to one of " + known + ".");
}

}  // namespace ldv
