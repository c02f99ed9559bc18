#include "elements/base/handles.h"

#include "core/error.h"

namespace ldv::gst {

MappedBuffer::MappedBuffer(GstBuffer* buffer) : buffer_(buffer) {
  if (!gst_buffer_map(buffer_, &map_, GST_MAP_READ)) {
    throw Error(Error::Kind::kRead, "cannot read a buffer: it is not in system memory");
  }
}

}  // namespace ldv::gst
