#include "http/request_stream.h"

#include <string>

namespace ldv::http {
namespace {

constexpr const char* kConnectionKey = "ldv-connection";

GIOStream* connection_of(gpointer input) {
  return static_cast<GIOStream*>(g_object_get_data(G_OBJECT(input), kConnectionKey));
}

GPollableInputStream* base_of(gpointer input) {
  return G_POLLABLE_INPUT_STREAM(g_io_stream_get_input_stream(connection_of(input)));
}

gssize read_some(gpointer input, void* buffer, gsize size, gboolean blocking,
                 GCancellable* cancellable, GError** error) {
  const gssize got = g_pollable_stream_read(G_INPUT_STREAM(base_of(input)), buffer, size, blocking,
                                            cancellable, error);
  if (got != 0) return got;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, "the request was cut short");
  return -1;
}

void init_class(gpointer type, gpointer /*data*/) {
  auto& methods = *static_cast<GInputStreamClass*>(type);
  methods.read_fn = [](GInputStream* input, void* buffer, gsize size, GCancellable* cancellable,
                       GError** error) {
    return read_some(input, buffer, size, TRUE, cancellable, error);
  };
  methods.close_fn = [](GInputStream* input, GCancellable* cancellable, GError** error) {
    return g_io_stream_close(connection_of(input), cancellable, error);
  };
}

void init_pollable(gpointer interface, gpointer /*data*/) {
  auto& methods = *static_cast<GPollableInputStreamInterface*>(interface);
  methods.is_readable = [](GPollableInputStream* input) {
    return g_pollable_input_stream_is_readable(base_of(input));
  };
  methods.create_source = [](GPollableInputStream* input, GCancellable* cancellable) {
    GSource* child = g_pollable_input_stream_create_source(base_of(input), nullptr);
    GSource* source = g_pollable_source_new_full(input, child, cancellable);
    g_source_unref(child);
    return source;
  };
  methods.read_nonblocking = [](GPollableInputStream* input, void* buffer, gsize size,
                                GError** error) {
    return read_some(input, buffer, size, FALSE, nullptr, error);
  };
}

GType input_type() {
  static const GType type = [] {
    // Each plugin has a copy of this file, and a type's name must be unique in the process.
    const std::string name = "LdvRequestInput" + std::to_string(GPOINTER_TO_SIZE(&kConnectionKey));
    const GType made =
        g_type_register_static_simple(G_TYPE_INPUT_STREAM, name.c_str(), sizeof(GInputStreamClass),
                                      init_class, sizeof(GInputStream), nullptr, GTypeFlags{});
    const GInterfaceInfo pollable{init_pollable, nullptr, nullptr};
    g_type_add_interface_static(made, G_TYPE_POLLABLE_INPUT_STREAM, &pollable);
    return made;
  }();
  return type;
}

}  // namespace

Handle<GIOStream> request_stream(GSocket* socket) {
  GIOStream* connection = G_IO_STREAM(g_socket_connection_factory_create_connection(socket));
  const Handle<GInputStream> input(G_INPUT_STREAM(g_object_new(input_type(), nullptr)));
  g_object_set_data_full(G_OBJECT(input.get()), kConnectionKey, connection, g_object_unref);
  return Handle<GIOStream>(
      g_simple_io_stream_new(input.get(), g_io_stream_get_output_stream(connection)));
}

}  // namespace ldv::http
