#include "tests/fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ldv::fuzz::take({reinterpret_cast<const char*>(data), size});
  return 0;
}
