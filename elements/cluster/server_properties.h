// The properties that say how to reach NATS.
#pragma once

#include "cluster/server_options.h"
#include "elements/base/element_type.h"

namespace ldv::gst {

template <typename T>
void describe_server(ElementClass<T>& type, const char* uri_blurb) {
  using cluster::ServerOptions;
  type.property("uri", &ServerOptions::uri, uri_blurb);
  type.property("credentials-file", &ServerOptions::credentials,
                "A .creds file with a user's JWT and key");
  type.property("ca-file", &ServerOptions::ca_file,
                "A PEM file of authorities to trust; it turns TLS on");
  type.property("cert-file", &ServerOptions::cert_file,
                "A PEM file with this client's certificate");
  type.property("key-file", &ServerOptions::key_file, "The key of that certificate");
}

inline constexpr const char* kServersBlurb =
    "NATS servers, with commas: nats:// or tls://, with USER:PASSWORD@ or TOKEN@ if needed";

}  // namespace ldv::gst
