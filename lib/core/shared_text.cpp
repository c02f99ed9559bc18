#include "core/shared_text.h"

#include <cstring>
#include <limits>
#include <new>

#include "core/error.h"

namespace ldv {

SharedText::SharedText(std::string_view text) {
  if (text.empty()) return;
  if (text.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(Error::Kind::kLimit, "a name or a set of attributes is larger than 4 GB");
  }
  void* memory = ::operator new(sizeof(Block) + text.size());
  std::memcpy(static_cast<char*>(memory) + sizeof(Block), text.data(), text.size());
  block_ = new (memory) Block{{1}, static_cast<std::uint32_t>(text.size())};
}

void SharedText::release() noexcept {
  if (block_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(block_);
}

}  // namespace ldv
