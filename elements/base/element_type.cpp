#include "elements/base/element_type.h"

#include <algorithm>
#include <limits>

namespace ldv::gst {
namespace {

// What is kept of a class. Like the GType that it hangs on, it lives as long as the process.
struct TypeRecord {
  struct Accessors {
    ElementType::Getter get;
    ElementType::Setter set;
  };

  ElementType::Recipe recipe;
  GstElementClass* parent = nullptr;
  std::vector<Accessors> properties;  // By property id, less 1.
};

GQuark record_quark() { return g_quark_from_static_string("ldv-element-type"); }

// Walks up, since an application may have subclassed one of our types.
TypeRecord& record_of(GType type) {
  while (g_type_get_qdata(type, record_quark()) == nullptr) type = g_type_parent(type);
  return *static_cast<TypeRecord*>(g_type_get_qdata(type, record_quark()));
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  Element& self = Element::of(object);
  self.guard([&] { record_of(G_OBJECT_TYPE(object)).properties.at(id - 1).get(self, value); });
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  Element& self = Element::of(object);
  self.guard([&] {
    try {
      record_of(G_OBJECT_TYPE(object)).properties.at(id - 1).set(self, value);
    } catch (const Error& error) {
      self.warn(std::string(spec->name) + " keeps its old value: " + error.what(), error.where());
    }
  });
}

template <typename Integer>
Integer clamp_to(double bound) {
  constexpr auto kMax = std::numeric_limits<Integer>::max();
  constexpr auto kMin = std::numeric_limits<Integer>::min();
  if (bound >= static_cast<double>(kMax)) return kMax;
  return bound <= static_cast<double>(kMin) ? kMin : static_cast<Integer>(bound);
}

void add_template(GstElementClass* klass, GstPadDirection direction, const std::string& caps,
                  const char* name, GstPadPresence presence) {
  const auto parsed = own(gst_caps_from_string(caps.c_str()));
  GST_MINI_OBJECT_FLAG_SET(parsed.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(klass,
                                     gst_pad_template_new(name, direction, presence, parsed.get()));
}

}  // namespace

bool ElementType::register_element(GstPlugin* plugin, const char* name, const char* type_name,
                                   const Recipe& recipe) {
  GType type = g_type_from_name(type_name);
  if (type == 0) {
    GTypeQuery parent;
    g_type_query(recipe.parent, &parent);
    type = g_type_register_static_simple(
        recipe.parent, type_name, parent.class_size, init_class, parent.instance_size,
        [](GTypeInstance* instance, gpointer klass) {
          // During construction an instance has the class of each ancestor in turn.
          auto* element = reinterpret_cast<GstElement*>(instance);
          Element::attach(element, record_of(G_TYPE_FROM_CLASS(klass)).recipe.create(element));
        },
        GTypeFlags{});
    g_type_set_qdata(type, record_quark(), new TypeRecord{recipe});
    Messenger::add_category(type, name);
  }
  return gst_element_register(plugin, name, GST_RANK_NONE, type);
}

void ElementType::init_class(gpointer klass, gpointer /*data*/) {
  TypeRecord& record = record_of(G_TYPE_FROM_CLASS(klass));
  record.parent = GST_ELEMENT_CLASS(g_type_class_peek_parent(klass));

  auto* object_class = G_OBJECT_CLASS(klass);
  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = [](GObject* object) {
    delete Element::find(object);
    G_OBJECT_CLASS(record_of(G_OBJECT_TYPE(object)).parent)->finalize(object);
  };

  auto* element_class = GST_ELEMENT_CLASS(klass);
  element_class->change_state = [](GstElement* element, GstStateChange transition) {
    return Element::of(element).change_state(transition, record_of(G_OBJECT_TYPE(element)).parent);
  };
  element_class->request_new_pad = [](GstElement* element, GstPadTemplate* pad_template,
                                      const gchar* name, const GstCaps*) {
    Element& self = Element::of(element);
    return self.guard<GstPad*>(nullptr, [&] { return self.request_pad(pad_template, name); });
  };
  element_class->release_pad = [](GstElement* element, GstPad* pad) {
    Element& self = Element::of(element);
    self.guard([&] { self.release_pad(pad); });
  };
  record.recipe.describe(element_class);
}

void ElementType::metadata(const char* long_name, const char* classification,
                           const char* description) {
  gst_element_class_set_static_metadata(klass_, long_name, classification, description,
                                        "The gst-ldv maintainers");
}

void ElementType::sink_pad(const std::string& caps, const char* name, GstPadPresence presence) {
  add_template(klass_, GST_PAD_SINK, caps, name, presence);
}

void ElementType::src_pad(const std::string& caps, const char* name, GstPadPresence presence) {
  add_template(klass_, GST_PAD_SRC, caps, name, presence);
}

void ElementType::stats(const char* blurb, std::vector<Counter> causes) {
  const auto readable = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  custom_property(g_param_spec_boxed("stats", "stats", blurb, GST_TYPE_STRUCTURE, readable),
                  [causes = std::move(causes)](Element& self, GValue* value) {
                    Tally::Counts counts = self.tally().counts();
                    for (Counter cause : causes) counts.emplace(cause, 0);
                    GstStructure* stats = gst_structure_new_empty("application/x-ldv-stats");
                    for (const auto& [cause, count] : counts) {
                      gst_structure_set(stats, cause.name(), G_TYPE_UINT64, count, nullptr);
                    }
                    g_value_take_boxed(value, stats);
                  });
}

void ElementType::custom_property(GParamSpec* spec, Getter get, Setter set) {
  auto& properties = record_of(G_TYPE_FROM_CLASS(klass_)).properties;
  properties.push_back({std::move(get), std::move(set)});
  g_object_class_install_property(G_OBJECT_CLASS(klass_), properties.size(), spec);
}

GParamFlags ElementType::flags(Change change) {
  return static_cast<GParamFlags>(
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      (change == Change::kWhilePlaying ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, const std::string& initial,
                              Change change) {
  return g_param_spec_string(name, name, blurb, initial.empty() ? nullptr : initial.c_str(),
                             flags(change));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, bool initial, Change change) {
  return g_param_spec_boolean(name, name, blurb, initial, flags(change));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, double initial, Range range,
                              Change change) {
  return g_param_spec_double(name, name, blurb, range.min, range.max, initial, flags(change));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, int initial, Range range,
                              Change change) {
  return g_param_spec_int(name, name, blurb, clamp_to<gint>(range.min), clamp_to<gint>(range.max),
                          initial, flags(change));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, unsigned initial, Range range,
                              Change change) {
  return g_param_spec_uint(name, name, blurb, clamp_to<guint>(range.min),
                           clamp_to<guint>(range.max), initial, flags(change));
}

GParamSpec* ElementType::spec(const char* name, const char* blurb, std::uint64_t initial,
                              Range range, Change change) {
  return g_param_spec_uint64(name, name, blurb, clamp_to<guint64>(range.min),
                             clamp_to<guint64>(range.max), initial, flags(change));
}

GType ElementType::enum_type(const char* type_name, const std::vector<GEnumValue>& values) {
  if (const GType known = g_type_from_name(type_name); known != 0) return known;
  auto* table = g_new0(GEnumValue, values.size() + 1);  // The type keeps it.
  std::ranges::copy(values, table);
  const GType type = g_enum_register_static(type_name, table);
  gst_type_mark_as_plugin_api(type, GstPluginAPIFlags{});
  return type;
}

void ElementType::load(const GValue* from, std::string& to) {
  const char* text = g_value_get_string(from);
  to = text != nullptr ? text : "";
}

void ElementType::store(const std::string& from, GValue* to) {
  g_value_set_string(to, from.empty() ? nullptr : from.c_str());
}

long double ElementType::load_scalar(const GValue* from) {
  switch (G_VALUE_TYPE(from)) {
    case G_TYPE_BOOLEAN:
      return g_value_get_boolean(from);
    case G_TYPE_INT:
      return g_value_get_int(from);
    case G_TYPE_UINT:
      return g_value_get_uint(from);
    case G_TYPE_UINT64:
      return g_value_get_uint64(from);
    default:
      return g_value_get_double(from);
  }
}

void ElementType::store_scalar(long double from, GValue* to) {
  switch (G_VALUE_TYPE(to)) {
    case G_TYPE_BOOLEAN:
      return g_value_set_boolean(to, from != 0);
    case G_TYPE_INT:
      return g_value_set_int(to, static_cast<gint>(from));
    case G_TYPE_UINT:
      return g_value_set_uint(to, static_cast<guint>(from));
    case G_TYPE_UINT64:
      return g_value_set_uint64(to, static_cast<guint64>(from));
    default:
      return g_value_set_double(to, static_cast<gdouble>(from));
  }
}

}  // namespace ldv::gst
