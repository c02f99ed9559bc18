// The owning pointer to an object of a C library.
#pragma once

#include <glib-object.h>

#include <cstdio>
#include <memory>
#include <type_traits>

namespace ldv {

template <typename T, auto release = nullptr>
struct Release {
  void operator()(T* object) const {
    if constexpr (std::is_null_pointer_v<decltype(release)>) {
      g_object_unref(object);
    } else {
      release(object);
    }
  }
};

// Without `release`, T is a GObject or has been named in an LDV_RELEASED_BY.
template <typename T, auto release = nullptr>
using Handle = std::unique_ptr<T, Release<T, release>>;

// Takes over a reference that the caller holds.
template <typename T>
Handle<T> own(T* object) {
  return Handle<T>(object);
}

// Goes in namespace ldv, in the header that brings in the library.
#define LDV_RELEASED_BY(Type, release)                                          \
  template <>                                                                   \
  struct Release<Type> {                                                        \
    void operator()(std::add_pointer_t<Type> object) const { release(object); } \
  }

LDV_RELEASED_BY(char, g_free);
LDV_RELEASED_BY(GError, g_error_free);
LDV_RELEASED_BY(std::FILE, std::fclose);

}  // namespace ldv
