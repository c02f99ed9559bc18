// Your own operators for ldvf1 and ldvf2. Build a shared object against this header alone, and name
// it in the property op-module.
//
//   LDV_OPERATOR_MODULE(registry) {
//     registry.add_f1("first", [](std::string_view) -> ldv::op::F1 {
//       return [](auto, auto samples) { return samples.front().value; };
//     });
//   }
//
// An operator is called from one thread at a time. If it or its maker throws a std::exception, the
// message becomes the element's error.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ldv::op {

struct Sample {
  double time;  // The reading's stamp, in seconds.
  double value;
};

struct Row {
  std::string source;
  double value;
};

// Summarises a source whenever its readings have changed. There is at least one sample, and the
// oldest comes first. With no result, or one that is not finite, the source has no row.
using F1 =
    std::function<std::optional<double>(std::string_view source, std::span<const Sample> samples)>;

// Gives the rows of a group whenever its rows have changed. There is at least one, and they are
// ordered by source. `group` is "*" without group-by. A result that is named after one of the rows
// keeps that row's attributes. Different groups must not give the same name.
using F2 = std::function<std::vector<Row>(std::string_view group, std::span<const Row> rows)>;

// A maker is given what follows the colon in op=NAME:ARGUMENT, which may be nothing.
class Registry {
 public:
  virtual void add_f1(std::string name, std::function<F1(std::string_view argument)> make) = 0;
  virtual void add_f2(std::string name, std::function<F2(std::string_view argument)> make) = 0;

 protected:
  virtual ~Registry() = default;
};

}  // namespace ldv::op

// Begins the function that adds a module's operators. Its name carries the interface's version.
#define LDV_OPERATOR_MODULE(registry)                                      \
  extern "C" __attribute__((visibility("default"))) void ldv_operators_v1( \
      ::ldv::op::Registry& registry)  // NOLINT(bugprone-macro-parentheses)
