// decodebin cannot do this job. It has threads and queues, so nobody can tell "not yet" from "these
// bytes are not enough", and setting it up costs more than one frame's decoding. So the demuxer,
// the parser and the decoder are chosen here, as it would choose them, and run without threads.
// Whatever they cannot read is left to a VideoReader, which also knows how to say why.
#include "elements/camera/key_frames.h"

#include <gst/base/gsttypefindhelper.h>

#include <algorithm>
#include <map>

#include "elements/camera/element_chain.h"
#include "elements/camera/pipeline_reader.h"

namespace ldv::gst {
namespace {

// Bytes are pushed in pieces of this size, which is how exactly the need for them is known.
constexpr std::size_t kPiece = 4096;

// The factory of the highest rank whose elements take `caps`, or null.
GstElementFactory* best_factory(GstElementFactoryListType type, const GstCaps* caps) {
  static std::mutex mutex;
  static std::map<GstElementFactoryListType, GList*> ranked;  // For the life of the process.
  const std::scoped_lock lock(mutex);
  GList*& all = ranked[type];
  if (all == nullptr) {
    all = g_list_sort(gst_element_factory_list_get_elements(type, GST_RANK_MARGINAL),
                      gst_plugin_feature_rank_compare_func);
  }
  for (const GList* item = all; item != nullptr; item = item->next) {
    auto* factory = GST_ELEMENT_FACTORY(item->data);
    if (!opens_addresses(factory) && gst_element_factory_can_sink_any_caps(factory, caps)) {
      return factory;
    }
  }
  return nullptr;
}

// Null for no factory, and for a bin, which may have threads.
Handle<GstElement> plain_element(GstElementFactory* factory) {
  GstElement* made = factory != nullptr ? gst_element_factory_create(factory, nullptr) : nullptr;
  if (made == nullptr) return nullptr;
  auto element = own(GST_ELEMENT(gst_object_ref_sink(made)));
  return GST_IS_BIN(made) ? nullptr : std::move(element);
}

// Whatever form the frames have yet, since a parser can change that.
GstElementFactory* decoder_for(const GstCaps* caps) {
  const auto any_form = own(gst_caps_copy_nth(caps, 0));
  gst_structure_remove_fields(gst_caps_get_structure(any_form.get(), 0), "alignment", "parsed",
                              "stream-format", nullptr);
  return best_factory(GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO |
                          GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE,
                      any_form.get());
}

Handle<GstCaps> input_of(GstElementFactory* factory) {
  for (const GList* item = gst_element_factory_get_static_pad_templates(factory); item != nullptr;
       item = item->next) {
    auto* pad = static_cast<GstStaticPadTemplate*>(item->data);
    if (pad->direction == GST_PAD_SINK) return own(gst_static_pad_template_get_caps(pad));
  }
  return nullptr;
}

// From coded frames to JPEG. Null if it cannot be made.
std::unique_ptr<ElementChain> make_decoder(GstElementFactory* factory) {
  const auto decoder = plain_element(factory);
  if (!decoder) return nullptr;
  set_if_present(decoder.get(), "max-threads", 1);
  set_if_present(decoder.get(), "output-corrupt", 0);
  auto chain = std::make_unique<ElementChain>(decoder);
  chain->finish(own(gst_element_get_static_pad(decoder.get(), "src")).get(),
                {make_element("videoconvert").get(), make_element("jpegenc").get()}, nullptr);
  return chain;
}

// Takes the first key frame out of a container, still coded.
class KeyFrameFinder {
 public:
  KeyFrameFinder(const camera::ClipParts& clip, const Handle<GstElement>& demuxer, GstCaps* caps)
      : clip_(clip), chain_(demuxer) {
    g_signal_connect(demuxer.get(), "pad-added", G_CALLBACK(on_stream), this);
    if (!clip.tail.empty()) {
      gst_pad_add_probe(chain_.pad(),
                        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_UPSTREAM |
                                                     GST_PAD_PROBE_TYPE_EVENT_UPSTREAM),
                        on_request, this, nullptr);
    }
    chain_.begin(caps, GST_FORMAT_BYTES);
  }

  // Null if the bytes end before it does.
  Handle<GstSample> find() {
    while (push_piece()) {
      while (auto frame = chain_.pull()) {
        GstBuffer* buffer = gst_sample_get_buffer(frame.get());
        if (!GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT)) return frame;
      }
      if (std::exchange(has_sought_, false)) chain_.begin(nullptr, GST_FORMAT_BYTES, position_);
    }
    return nullptr;
  }

  std::size_t position() const { return position_; }
  GstElementFactory* decoder() const { return decoder_; }

 private:
  bool push_piece() {
    const bool in_tail = !clip_.tail.empty() && position_ >= clip_.tail_at;
    const std::string_view part = in_tail ? clip_.tail : clip_.head;
    const std::size_t at = position_ - (in_tail ? clip_.tail_at : 0);
    if (at >= part.size()) return false;
    const std::string_view piece = part.substr(at, kPiece);
    GstBuffer* buffer = gst_buffer_new_memdup(piece.data(), piece.size());
    GST_BUFFER_OFFSET(buffer) = std::exchange(position_, position_ + piece.size());
    // Sound is not linked, and the last of a short clip's frames may come with its end.
    const GstFlowReturn flow = gst_pad_push(chain_.pad(), buffer);
    return flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_EOS;
  }

  static void on_stream(GstElement* /*demuxer*/, GstPad* pad, KeyFrameFinder* self) {
    auto caps = own(gst_pad_get_current_caps(pad));
    if (!caps) caps = own(gst_pad_query_caps(pad, nullptr));
    if (self->chain_.is_finished() || gst_caps_get_size(caps.get()) == 0) return;
    GstElementFactory* decoder = decoder_for(caps.get());
    if (decoder == nullptr) return;
    self->decoder_ = decoder;
    const auto parser = plain_element(best_factory(GST_ELEMENT_FACTORY_TYPE_PARSER, caps.get()));
    try {
      self->chain_.finish(pad, {parser.get()}, input_of(decoder).get());
    } catch (const camera::CameraError&) {
      return;  // No frame comes out.
    }
  }

  // Lets the demuxer seek, as it does to an index that comes last.
  static GstPadProbeReturn on_request(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) {
    auto& self = *static_cast<KeyFrameFinder*>(data);
    if (GST_IS_QUERY(info->data)) {
      GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
      if (GST_QUERY_TYPE(query) != GST_QUERY_SEEKING) return GST_PAD_PROBE_OK;
      // Not the true size, since qtdemux reads through a file of up to 4 MiB instead of seeking.
      gst_query_set_seeking(query, GST_FORMAT_BYTES, TRUE, 0, G_MAXUINT32);
      return GST_PAD_PROBE_HANDLED;
    }
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK) return GST_PAD_PROBE_OK;
    GstFormat format = GST_FORMAT_UNDEFINED;
    gint64 start = 0;
    gst_event_parse_seek(event, nullptr, &format, nullptr, nullptr, &start, nullptr, nullptr);
    // A demuxer goes to the index and back, and no further.
    if (format != GST_FORMAT_BYTES || ++self.seeks_ > 2) return GST_PAD_PROBE_OK;
    self.chain_.flush(gst_event_get_seqnum(event));
    self.position_ = start;
    self.has_sought_ = true;
    gst_event_unref(event);
    return GST_PAD_PROBE_HANDLED;
  }

  const camera::ClipParts& clip_;
  std::size_t position_ = 0;
  int seeks_ = 0;
  bool has_sought_ = false;  // During the last push.
  GstElementFactory* decoder_ = nullptr;
  ElementChain chain_;
};

Handle<GstSample> to_jpeg(ElementChain& decoder, GstSample* frame) {
  decoder.begin(gst_sample_get_caps(frame), GST_FORMAT_TIME);
  GstBuffer* buffer = gst_buffer_copy(gst_sample_get_buffer(frame));
  GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = 0;
  gst_pad_push(decoder.pad(), buffer);
  gst_pad_push_event(decoder.pad(), gst_event_new_eos());  // Or it may wait for further frames.
  auto picture = decoder.pull();
  decoder.flush();
  return picture;
}

}  // namespace

KeyFrames::KeyFrames() = default;
KeyFrames::~KeyFrames() = default;

std::optional<camera::KeyFrame> KeyFrames::decode(const camera::ClipParts& clip) {
  if (clip.head.empty()) return std::nullopt;
  const auto container =
      own(gst_type_find_helper_for_data(nullptr, reinterpret_cast<const guint8*>(clip.head.data()),
                                        std::min(clip.head.size(), kPiece), nullptr));
  if (!container) return std::nullopt;
  const auto demuxer =
      plain_element(best_factory(GST_ELEMENT_FACTORY_TYPE_DEMUXER, container.get()));
  if (!demuxer) return std::nullopt;
  KeyFrameFinder finder(clip, demuxer, container.get());
  const Handle<GstSample> frame = finder.find();
  if (!frame) return std::nullopt;

  Decoder decoder{finder.decoder(), take_idle(finder.decoder())};
  if (!decoder.chain) decoder.chain = make_decoder(decoder.factory);
  const auto picture = decoder.chain ? to_jpeg(*decoder.chain, frame.get()) : nullptr;
  if (!picture) return std::nullopt;  // A decoder that has failed is not kept.
  camera::KeyFrame key_frame{
      std::string(MappedBuffer(gst_sample_get_buffer(picture.get())).bytes()), finder.position()};
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(decoder));
  return key_frame;
}

std::unique_ptr<ElementChain> KeyFrames::take_idle(GstElementFactory* factory) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, factory, &Decoder::factory);
  if (found == idle_.end()) return nullptr;
  auto chain = std::move(found->chain);
  idle_.erase(found);
  return chain;
}

}  // namespace ldv::gst
