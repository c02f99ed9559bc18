#include "elements/application/other_streams.h"

#include <algorithm>
#include <set>
#include <vector>

namespace ldv::gst {
namespace {

// Takes over the iterator.
template <typename T>
std::vector<Handle<T>> collect(GstIterator* iterator) {
  std::vector<Handle<T>> items;
  const GstIteratorForeachFunction add = [](const GValue* item, gpointer list) {
    static_cast<decltype(items)*>(list)->push_back(own(static_cast<T*>(g_value_dup_object(item))));
  };
  while (gst_iterator_foreach(iterator, add, &items) == GST_ITERATOR_RESYNC) {
    items.clear();
    gst_iterator_resync(iterator);
  }
  gst_iterator_free(iterator);
  return items;
}

// The peer, seen through the ghost pads of any bins on the way. Null if there is none.
Handle<GstPad> far_peer(GstPad* pad) {
  auto peer = own(gst_pad_get_peer(pad));
  while (peer && GST_IS_PROXY_PAD(peer.get())) {
    const auto inner = own(GST_PAD_CAST(gst_proxy_pad_get_internal(GST_PROXY_PAD(peer.get()))));
    peer = own(inner ? gst_pad_get_peer(inner.get()) : nullptr);
  }
  return peer;
}

Handle<GstElement> owner_of(const Handle<GstPad>& pad) {
  return own(pad ? gst_pad_get_parent_element(pad.get()) : nullptr);
}

void add_with_downstream(GstElement* element, std::set<GstElement*>& found) {
  if (element == nullptr || !found.insert(element).second) return;
  for (const auto& pad : collect<GstPad>(gst_element_iterate_src_pads(element))) {
    add_with_downstream(owner_of(far_peer(pad.get())).get(), found);
  }
}

bool has_flag(gpointer object, guint flag) {
  GST_OBJECT_LOCK(object);
  const bool is_set = GST_OBJECT_FLAG_IS_SET(object, flag);
  GST_OBJECT_UNLOCK(object);
  return is_set;
}

}  // namespace

Handle<GstElement> pipeline_of(GstElement* element) {
  auto outermost = own(GST_ELEMENT(gst_object_ref(element)));
  while (GstObject* parent = gst_element_get_parent(outermost.get())) {
    outermost.reset(GST_ELEMENT(parent));
  }
  return outermost;
}

bool other_streams_have_ended(GstElement* source) {
  const auto pipeline = pipeline_of(source);
  if (!GST_IS_BIN(pipeline.get())) return false;
  auto elements = collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(pipeline.get())));
  std::erase_if(elements, [](const auto& element) { return GST_IS_BIN(element.get()); });
  std::set<GstElement*> ours;
  for (const auto& element : elements) {
    if (G_OBJECT_TYPE(element.get()) != G_OBJECT_TYPE(source)) continue;
    add_with_downstream(element.get(), ours);
  }

  // Another stream ends at a sink of its own, or where it joins one of ours.
  std::vector<Handle<GstPad>> ends;
  for (const auto& element : elements) {
    for (auto& pad : collect<GstPad>(gst_element_iterate_sink_pads(element.get()))) {
      if (!ours.contains(element.get())) {
        if (has_flag(element.get(), GST_ELEMENT_FLAG_SINK)) ends.push_back(std::move(pad));
      } else if (auto feeder = far_peer(pad.get());
                 feeder && !ours.contains(owner_of(feeder).get())) {
        ends.push_back(std::move(feeder));
      }
    }
  }
  return !ends.empty() && std::ranges::all_of(ends, [](const auto& pad) {
    return has_flag(pad.get(), GST_PAD_FLAG_EOS);
  });
}

}  // namespace ldv::gst
