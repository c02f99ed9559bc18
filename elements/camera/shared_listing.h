// An ldvcamsrc's listing, which an element of another plugin may read from any thread.
#pragma once

#include <gst/gst.h>

#include "camera/listing.h"

namespace ldv::gst {

using SharedListing = std::shared_ptr<const camera::Listing>;

inline constexpr const char* kListingKey = "ldv-camera-listing";

inline void share_listing(GstElement* element, camera::Listing listing) {
  g_object_set_data_full(
      G_OBJECT(element), kListingKey,
      new SharedListing(std::make_shared<const camera::Listing>(std::move(listing))),
      [](gpointer held) { delete static_cast<SharedListing*>(held); });
}

// Null if the element has none.
inline SharedListing listing_of(GstElement* element) {
  SharedListing listing;
  const GDuplicateFunc copy = [](gpointer held, gpointer to) -> gpointer {
    if (held != nullptr) *static_cast<SharedListing*>(to) = *static_cast<SharedListing*>(held);
    return nullptr;
  };
  g_object_dup_data(G_OBJECT(element), kListingKey, copy, &listing);
  return listing;
}

}  // namespace ldv::gst
