#include "elements/model/operator_signal.h"

#include <memory>

namespace ldv::gst {
namespace {

constexpr const char* kSignal = "apply";

using Variant = Handle<GVariant, g_variant_unref>;

// GObject's strings must be UTF-8.
Handle<gchar> valid(std::string_view text) {
  return own(g_utf8_make_valid(text.empty() ? "" : text.data(), std::ssize(text)));
}

void add_signal(ElementType& type, GType result) {
  g_signal_new(kSignal, G_TYPE_FROM_CLASS(type.klass()), G_SIGNAL_RUN_LAST, 0,
               g_signal_accumulator_first_wins, nullptr, nullptr, result, 2, G_TYPE_STRING,
               G_TYPE_VARIANT);
}

// Emits the signal with `name` and what `builder` holds.
template <typename Result>
Result ask(GstElement* element, std::string_view name, GVariantBuilder* builder) {
  const Variant argument(g_variant_ref_sink(g_variant_builder_end(builder)));
  const guint signal = g_signal_lookup(kSignal, G_OBJECT_TYPE(element));
  if (!g_signal_has_handler_pending(element, signal, 0, FALSE)) {
    throw Error(Error::Kind::kSetting, "op=signal needs a handler for the signal \"apply\"");
  }
  Result result{};
  g_signal_emit(element, signal, 0, valid(name).get(), argument.get(), &result);
  return result;
}

double ask_f1(GstElement* element, std::string_view source, std::span<const op::Sample> samples) {
  GVariantBuilder builder;
  g_variant_builder_init(&builder, G_VARIANT_TYPE("a(dd)"));
  for (const auto& [time, value] : samples) g_variant_builder_add(&builder, "(dd)", time, value);
  return ask<double>(element, source, &builder);
}

std::vector<op::Row> ask_f2(GstElement* element, std::string_view group,
                            std::span<const op::Row> rows) {
  GVariantBuilder builder;
  g_variant_builder_init(&builder, G_VARIANT_TYPE("a{sd}"));
  for (const auto& row : rows) {
    g_variant_builder_add(&builder, "{sd}", valid(row.source).get(), row.value);
  }
  const Variant answer(ask<GVariant*>(element, group, &builder));
  if (!answer) return {};
  if (!g_variant_is_of_type(answer.get(), G_VARIANT_TYPE("a{sd}"))) {
    throw Error(Error::Kind::kSetting,
                std::string("the handler of \"apply\" must return a GVariant of type a{sd}, not ") +
                    g_variant_get_type_string(answer.get()));
  }
  std::vector<op::Row> result(g_variant_n_children(answer.get()));
  for (std::size_t i = 0; i < result.size(); ++i) {
    const gchar* source = nullptr;
    g_variant_get_child(answer.get(), i, "{&sd}", &source, &result[i].value);
    result[i].source = source;
  }
  return result;
}

}  // namespace

void add_f1_signal(ElementType& type) { add_signal(type, G_TYPE_DOUBLE); }
void add_f2_signal(ElementType& type) { add_signal(type, G_TYPE_VARIANT); }

CustomOperators custom_operators(GstElement* element, const std::string& module) {
  CustomOperators operators;
  operators.add_f1("signal",
                   [element](std::string_view) { return std::bind_front(ask_f1, element); });
  operators.add_f2("signal",
                   [element](std::string_view) { return std::bind_front(ask_f2, element); });
  if (!module.empty()) operators.load(module);
  return operators;
}

}  // namespace ldv::gst
