#include "elements/base/streams.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <new>

#include "core/error.h"

namespace ldv::gst {
namespace {

constexpr std::array kTimingNames = {"recorded", "receipt", "logged"};
constexpr const char* kKeyRequest = "ldv-key-frame";

struct Cargo {
  std::shared_ptr<const void> batch;
  const std::type_info* type = nullptr;
};

struct BatchMeta {
  GstMeta meta;
  Cargo cargo;
};

Cargo& cargo_of(GstMeta* meta) { return reinterpret_cast<BatchMeta*>(meta)->cargo; }

const GstMetaInfo* batch_meta_info() {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 1> no_tags{};
    return gst_meta_register(
        gst_meta_api_type_register("LdvBatchMetaAPI", no_tags.data()), "LdvBatchMeta",
        sizeof(BatchMeta),
        [](GstMeta* meta, gpointer, GstBuffer*) -> gboolean {
          new (&cargo_of(meta)) Cargo();
          return TRUE;
        },
        [](GstMeta* meta, GstBuffer*) { cargo_of(meta).~Cargo(); },
        [](GstBuffer* copy, GstMeta* meta, GstBuffer*, GQuark, gpointer) -> gboolean {
          cargo_of(gst_buffer_add_meta(copy, meta->info, nullptr)) = cargo_of(meta);
          return TRUE;
        });
  }();
  return info;
}

}  // namespace

Handle<GstCaps> make_caps(const char* type, Timing timing) {
  const char* name = kTimingNames.at(static_cast<std::size_t>(timing));
  return own(gst_caps_new_simple(type, "timing", G_TYPE_STRING, name, nullptr));
}

bool has_type(const GstCaps* caps, const char* type) {
  return gst_caps_get_size(caps) > 0 &&
         gst_structure_has_name(gst_caps_get_structure(caps, 0), type);
}

bool carries_pictures(GstPad* pad) {
  const auto caps = own(gst_pad_get_current_caps(pad));
  return caps && (has_type(caps.get(), "video/x-raw") || has_type(caps.get(), "image/jpeg"));
}

Timing timing_of(const GstCaps* caps) {
  const char* name = gst_structure_get_string(gst_caps_get_structure(caps, 0), "timing");
  for (std::size_t i = 0; i < kTimingNames.size(); ++i) {
    if (g_strcmp0(name, kTimingNames[i]) == 0) return static_cast<Timing>(i);
  }
  return Timing::kReceipt;
}

Handle<GstBuffer> wrap_batch(std::shared_ptr<const void> batch, const std::type_info& type) {
  auto buffer = own(gst_buffer_new());
  cargo_of(gst_buffer_add_meta(buffer.get(), batch_meta_info(), nullptr)) = {std::move(batch),
                                                                             &type};
  return buffer;
}

std::shared_ptr<const void> unwrap_batch(GstBuffer* buffer, const std::type_info& type) {
  GstMeta* meta = gst_buffer_get_meta(buffer, batch_meta_info()->api);
  if (meta == nullptr || *cargo_of(meta).type != type) {
    throw Error(Error::Kind::kInput,
                "a buffer does not hold what its caps say. To send readings or views through a "
                "file or a socket, put ldvenc before it and ldvparse after it.");
  }
  return cargo_of(meta).batch;
}

void give_size(GstBuffer* buffer, std::size_t bytes) {
  constexpr std::size_t kMostBytes = std::size_t{32} << 20U;
  // Pages that cannot be written take no memory, and count towards no limit on it.
  static void* const zeros =
      mmap(nullptr, kMostBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) throw std::bad_alloc();
  gst_buffer_append_memory(buffer,
                           gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, zeros, kMostBytes, 0,
                                                  std::min(bytes, kMostBytes), nullptr, nullptr));
}

void request_key_frame(GstPad* pad) {
  gst_pad_push_event(
      pad, gst_event_new_custom(GST_EVENT_CUSTOM_UPSTREAM, gst_structure_new_empty(kKeyRequest)));
}

bool asks_for_key_frame(GstEvent* event) {
  return GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE || gst_event_has_name(event, kKeyRequest);
}

}  // namespace ldv::gst
