#include "view/custom_operators.h"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.h"

namespace ldv {

void CustomOperators::load(const std::string& path) {
  // Absolute, or a bare name would be looked for on the library path and not in this folder.
  void* module = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    throw Error(Error::Kind::kNotFound, std::string("cannot load op-module: ") + dlerror());
  }
  auto* add_operators =
      reinterpret_cast<void (*)(op::Registry&)>(dlsym(module, "ldv_operators_v1"));
  if (add_operators == nullptr) {
    throw Error(Error::Kind::kSetting, "op-module " + path +
                                           " adds no operators. Define LDV_OPERATOR_MODULE in it, "
                                           "from <ldv/operator.h>.");
  }
  add_operators(*this);
}

}  // namespace ldv
