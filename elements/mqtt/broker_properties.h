// The properties that ldvmqttsink and ldvmqttsrc share.
#pragma once

#include "elements/base/element_type.h"
#include "mqtt/connection.h"

namespace ldv::gst {

// T's settings derive from mqtt::BrokerSpec.
template <typename T>
void describe_broker_properties(ElementClass<T>& type) {
  using Broker = mqtt::BrokerSpec;
  type.property("uri", &Broker::uri,
                "The broker, as mqtt://user:password@host:1883, or mqtts:// for TLS");
  type.property("user", &Broker::user, "The login, if the uri has none");
  type.property("password", &Broker::password, "The password of that user");
  type.property("ca-file", &Broker::ca_file,
                "A PEM file of authorities to trust instead of the system's");
  type.property("cert-file", &Broker::cert_file, "A PEM certificate to show to the broker");
  type.property("key-file", &Broker::key_file, "The PEM key of that certificate, not encrypted");
  type.property("qos", &Broker::qos, {0, 2}, "MQTT's quality of service");
}

}  // namespace ldv::gst
