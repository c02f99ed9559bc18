// op=signal: the application works out an operator's result, in any language that GObject reaches.
#pragma once

#include "elements/base/element_type.h"
#include "view/custom_operators.h"

namespace ldv::gst {

// The signal `apply`, as ldvf1 and ldvf2 each have it.
void add_f1_signal(ElementType& type);
void add_f2_signal(ElementType& type);

// The operator `signal` for `element`, and those of `module` if that names a file.
CustomOperators custom_operators(GstElement* element, const std::string& module);

}  // namespace ldv::gst
