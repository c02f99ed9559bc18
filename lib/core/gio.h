// Scoped holders of GIO's errors, sources and contexts.
#pragma once

#include <gio/gio.h>

#include <mutex>
#include <string>

#include "core/handle.h"

namespace ldv {

inline void remove_source(GSource* source) {
  g_source_destroy(source);
  g_source_unref(source);
}
LDV_RELEASED_BY(GSource, remove_source);
LDV_RELEASED_BY(GMainContext, g_main_context_unref);

// Call it before a thread's first use of GIO's sockets. GLib registers a type when it is first
// needed, and two threads that do so at once can wait for each other for ever: one has the lock of
// all classes and needs GSocketAddress, and the other is registering that and needs the lock.
inline void register_socket_types() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const GType type : {G_TYPE_SOCKET, G_TYPE_SOCKET_CLIENT, G_TYPE_TCP_CONNECTION,
                             G_TYPE_INET_SOCKET_ADDRESS, G_TYPE_NETWORK_ADDRESS, G_TYPE_TASK}) {
      g_type_class_ref(type);
    }
  });
}

// Where a GLib function puts its error.
class Failure {
 public:
  Failure() = default;
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure() { g_clear_error(&error_); }

  GError** slot() { return &error_; }
  bool would_block() const { return g_error_matches(error_, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK); }
  std::string message() const { return error_ == nullptr ? "" : error_->message; }

 private:
  GError* error_ = nullptr;
};

// These run `call` in the thread-default main context, until the handle goes.
inline Handle<GSource> attach_source(GSource* source, GSourceFunc call, gpointer data) {
  g_source_set_callback(source, call, data, nullptr);
  g_source_attach(source, g_main_context_get_thread_default());
  return Handle<GSource>(source);
}

inline Handle<GSource> watch_socket(GSocket* socket, GIOCondition condition, GSocketSourceFunc call,
                                    gpointer data) {
  return attach_source(g_socket_create_source(socket, condition, nullptr), G_SOURCE_FUNC(call),
                       data);
}

class ThreadDefault {
 public:
  explicit ThreadDefault(GMainContext* context) : context_(context) {
    g_main_context_push_thread_default(context_);
  }
  ThreadDefault(const ThreadDefault&) = delete;
  ThreadDefault& operator=(const ThreadDefault&) = delete;
  ~ThreadDefault() { g_main_context_pop_thread_default(context_); }

 private:
  GMainContext* context_;
};

}  // namespace ldv
