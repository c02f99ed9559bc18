#include "tools/run/pipe.h"

#include "core/error.h"
#include "elements/base/streams.h"
#include "http/url.h"

namespace ldv::tools::run {
namespace {

constexpr guint64 kBuffersOnTheWay = 16;

[[noreturn]] void refuse(const PipeSpec& spec, const std::string& fault) {
  throw Error(Error::Kind::kSetting, "the pipe \"" + spec.name + "\" " + http::redact(fault));
}

void set_service_level(GstElement* scaler, const PipeSpec& spec) {
  g_object_set(scaler, "name", spec.name.c_str(), "pipeline", spec.pipeline.c_str(), nullptr);
  for (const auto& [key, text] : spec.service_level) {
    GParamSpec* property = g_object_class_find_property(G_OBJECT_GET_CLASS(scaler), key.c_str());
    if (property == nullptr || (property->flags & G_PARAM_WRITABLE) == 0 || key == "pipeline" ||
        property->owner_type != G_OBJECT_TYPE(scaler)) {
      refuse(spec,
             "has a service level with \"" + key + "\", which is no setting of ldvautoscale.");
    }
    GValue value = G_VALUE_INIT;
    g_value_init(&value, property->value_type);
    if (G_VALUE_HOLDS_STRING(&value)) {
      g_value_set_string(&value, text.c_str());
    } else if (!gst_value_deserialize(&value, text.c_str()) ||
               g_param_value_validate(property, &value)) {
      refuse(spec, "has a service level whose " + key + " is no number in range.");
    }
    g_object_set_property(G_OBJECT(scaler), key.c_str(), &value);
    g_value_unset(&value);
  }
}

Handle<GstCaps> caps_at(GstElement* body, const char* name, bool wanted, const PipeSpec& spec) {
  const auto pad = own(gst_element_get_static_pad(body, name));
  const std::string end = name == std::string_view("src") ? "output" : "input";
  if (wanted && !pad) refuse(spec, "has a connection, but no open " + end + " for it.");
  if (!wanted && pad) refuse(spec, "has an open " + end + ", but no connection for it.");
  return pad ? own(gst_pad_query_caps(pad.get(), nullptr)) : nullptr;
}

}  // namespace

Pipe::Pipe(const PipeSpec& spec, std::size_t inputs, bool has_output)
    : pipeline_(own(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr))))) {
  GError* error = nullptr;
  GstElement* body = spec.service_level.empty()
                         ? gst_parse_bin_from_description_full(spec.pipeline.c_str(), TRUE, nullptr,
                                                               GST_PARSE_FLAG_FATAL_ERRORS, &error)
                         : add("ldvautoscale");
  if (body == nullptr) refuse(spec, std::string("cannot be made: ") + own(error)->message);
  if (spec.service_level.empty()) {
    gst_bin_add(GST_BIN(pipeline()), body);
  } else {
    set_service_level(body, spec);
  }
  takes_ = caps_at(body, "sink", inputs > 0, spec);
  gives_ = caps_at(body, "src", has_output, spec);

  GstElement* entrance = body;
  if (inputs > 1) {
    entrance = add("ldvmerge");
    if (!gst_element_link(entrance, body))
      refuse(spec, "has several inputs, but takes no readings.");
    takes_ = own(gst_caps_new_empty_simple(gst::kReadingsCaps));
  }
  while (inputs_.size() < inputs) {
    GstElement* source = add("appsrc");
    g_object_set(source, "format", GST_FORMAT_TIME, "block", TRUE, "max-bytes", guint64{0},
                 "max-buffers", kBuffersOnTheWay, nullptr);
    gst_element_link(source, entrance);
    inputs_.push_back(GST_APP_SRC(source));
  }
  if (!has_output) return;
  output_ = GST_APP_SINK(add("appsink"));
  g_object_set(output_, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, nullptr);
  gst_element_link(body, GST_ELEMENT(output_));
}

GstElement* Pipe::add(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw Error(Error::Kind::kNotFound,
                std::string("the element ") + factory + " is not installed.");
  }
  gst_bin_add(GST_BIN(pipeline()), element);
  return element;
}

}  // namespace ldv::tools::run
