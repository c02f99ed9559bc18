// Turns a C++ class and a table of its pads, properties and signals into a GStreamer element.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "elements/base/element.h"

namespace ldv::gst {

enum class Change { kWhenStopped, kWhilePlaying };

struct Range {
  double min;
  double max;
};
inline constexpr Range kDuration = {0, 1e9};
inline constexpr Range kPositiveDuration = {1e-6, 1e9};
inline constexpr Range kNotNegative = {0, G_MAXDOUBLE};
inline constexpr Range kFraction = {0, 1};

// One value of an enumerated property.
template <typename Enum>
struct Choice {
  Enum value;
  const char* nick;
  const char* description;
};

// The part of a class's description that does not depend on its C++ type.
class ElementType {
 public:
  using Getter = std::function<void(Element&, GValue*)>;
  using Setter = std::function<void(Element&, const GValue*)>;

  struct Recipe {
    GType parent;
    Element* (*create)(GstElement*);
    void (*describe)(GstElementClass*);
  };

  // Makes the type `type_name` if it is new, and registers it as the element `name`.
  static bool register_element(GstPlugin* plugin, const char* name, const char* type_name,
                               const Recipe& recipe);

  explicit ElementType(GstElementClass* klass) : klass_(klass) {}

  GstElementClass* klass() const { return klass_; }
  void metadata(const char* long_name, const char* classification, const char* description);
  void sink_pad(const std::string& caps, const char* name = "sink",
                GstPadPresence presence = GST_PAD_ALWAYS);
  void src_pad(const std::string& caps, const char* name = "src",
               GstPadPresence presence = GST_PAD_ALWAYS);
  // The read-only property `stats`, from the element's tally. `causes` are there even when 0.
  void stats(const char* blurb, std::vector<Counter> causes = {});
  // For a property that is not a member of the settings.
  void custom_property(GParamSpec* spec, Getter get, Setter set = {});

 protected:
  static GParamFlags flags(Change change);
  static GParamSpec* spec(const char* name, const char* blurb, const std::string& initial, Change);
  static GParamSpec* spec(const char* name, const char* blurb, bool initial, Change);
  static GParamSpec* spec(const char* name, const char* blurb, double initial, Range, Change);
  static GParamSpec* spec(const char* name, const char* blurb, int initial, Range, Change);
  static GParamSpec* spec(const char* name, const char* blurb, unsigned initial, Range, Change);
  static GParamSpec* spec(const char* name, const char* blurb, std::uint64_t initial, Range,
                          Change);
  static GType enum_type(const char* type_name, const std::vector<GEnumValue>& values);

  // An empty string is NULL to GObject, and the other way round.
  static void load(const GValue* from, std::string& to);
  static void store(const std::string& from, GValue* to);
  // Numbers, booleans and enumerations.
  static long double load_scalar(const GValue* from);
  static void store_scalar(long double from, GValue* to);
  template <typename Scalar>
  static void load(const GValue* from, Scalar& to) {
    if constexpr (std::is_enum_v<Scalar>) {
      to = static_cast<Scalar>(g_value_get_enum(from));
    } else {
      to = static_cast<Scalar>(load_scalar(from));
    }
  }
  template <typename Scalar>
  static void store(Scalar from, GValue* to) {
    if constexpr (std::is_enum_v<Scalar>) {
      g_value_set_enum(to, static_cast<gint>(from));
    } else {
      store_scalar(from, to);
    }
  }

 private:
  static void init_class(gpointer klass, gpointer data);

  GstElementClass* klass_;
};

// What T::describe() fills in. `Owner` is T::Settings or a base of it, so that elements can share a
// group of properties.
template <typename T>
class ElementClass : public ElementType {
 public:
  using ElementType::ElementType;

  // A string or a boolean.
  template <typename Member, typename Owner>
  void property(const char* name, Member Owner::*member, const char* blurb,
                Change change = Change::kWhenStopped) {
    bind(spec(name, blurb, initial(member), change), member, change);
  }

  // A double, int, unsigned or std::uint64_t.
  template <typename Member, typename Owner>
  void property(const char* name, Member Owner::*member, Range range, const char* blurb,
                Change change = Change::kWhenStopped) {
    bind(spec(name, blurb, initial(member), range, change), member, change);
  }

  template <typename Enum, typename Owner>
  void choice(const char* name, Enum Owner::*member, const char* type_name,
              const std::vector<Choice<std::type_identity_t<Enum>>>& choices, const char* blurb,
              Change change = Change::kWhenStopped) {
    std::vector<GEnumValue> values;
    values.reserve(choices.size());
    for (const auto& option : choices) {
      values.push_back({static_cast<gint>(option.value), option.description, option.nick});
    }
    bind(g_param_spec_enum(name, name, blurb, enum_type(type_name, values),
                           static_cast<gint>(initial(member)), flags(change)),
         member, change);
  }

 private:
  template <typename Member, typename Owner>
  static Member initial(Member Owner::*member) {
    const typename T::Settings defaults{};
    return defaults.*member;
  }

  template <typename Member, typename Owner>
  void bind(GParamSpec* param, Member Owner::*member, Change change) {
    custom_property(
        param,
        [member](Element& self, GValue* value) {
          store(static_cast<T&>(self).settings().*member, value);
        },
        [member, change](Element& self, const GValue* value) {
          static_cast<T&>(self).change_settings(
              [&](typename T::Settings& settings) { load(value, settings.*member); },
              change == Change::kWhilePlaying);
        });
  }
};

// T derives from Element, is made from a GstElement*, and has `static void
// describe(ElementClass<T>&)`.
template <typename T>
bool register_element(GstPlugin* plugin, const char* name, const char* type_name) {
  return ElementType::register_element(
      plugin, name, type_name,
      {T::parent_type(), [](GstElement* element) -> Element* { return new T(element); },
       [](GstElementClass* klass) {
         T::install(klass);
         ElementClass<T> description(klass);
         T::describe(description);
       }});
}

}  // namespace ldv::gst
