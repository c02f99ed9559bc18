// Owning pointers to GLib's objects, for the source files of this folder.
#pragma once

#include <gio/gio.h>

#include <memory>

namespace ldv::intake {

struct Release {
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(GMainContext* context) const { g_main_context_unref(context); }
  void operator()(GSource* source) const {
    g_source_destroy(source);
    g_source_unref(source);
  }
  template <typename Object>
  void operator()(Object* object) const {
    g_object_unref(object);
  }
};

template <typename T>
using Handle = std::unique_ptr<T, Release>;

}  // namespace ldv::intake
