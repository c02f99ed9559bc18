// The operators that a user has added.
#pragma once

#include <map>
#include <string>

#include "ldv/operator.h"

namespace ldv {

struct CustomOperators final : op::Registry {
  std::map<std::string, std::function<op::F1(std::string_view)>> f1;
  std::map<std::string, std::function<op::F2(std::string_view)>> f2;

  void add_f1(std::string name, std::function<op::F1(std::string_view)> make) override {
    f1.insert_or_assign(std::move(name), std::move(make));
  }
  void add_f2(std::string name, std::function<op::F2(std::string_view)> make) override {
    f2.insert_or_assign(std::move(name), std::move(make));
  }

  // Adds the operators of a shared object, which then stays loaded.
  void load(const std::string& path);
};

}  // namespace ldv
