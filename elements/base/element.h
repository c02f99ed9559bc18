// The C++ half of an element. The GObject owns one, and passes its calls on.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/tally.h"
#include "core/time.h"
#include "elements/base/handles.h"
#include "elements/base/messenger.h"

namespace ldv::gst {

class PauseGap;

// Virtual functions may throw: the exception becomes an error message on the bus.
class Element {
 public:
  explicit Element(GstElement* element);
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element();

  // A subclass that derives from another GStreamer base class hides these two.
  static GType parent_type() { return GST_TYPE_ELEMENT; }
  static void install(GstElementClass* /*klass*/) {}

  template <typename T = Element>
  static T& of(gpointer object) {
    return static_cast<T&>(*find(object));
  }

  static bool is_ours(gpointer object) { return find(object) != nullptr; }

  // From NULL to READY, and back.
  virtual void set_ready(bool /*ready*/) {}
  // From READY to PAUSED, before data flows. Check the settings here.
  virtual void start() {}
  // From PAUSED to READY, before the pads stop: wake whatever a streaming thread may wait for.
  virtual void interrupt() {}
  // After the pads have stopped, and after a start that failed half-way.
  virtual void stop() {}
  // To PLAYING and back. The pipeline's clock is set by then.
  virtual void set_playing(bool /*playing*/) {}
  virtual GstPad* request_pad(GstPadTemplate* /*pad_template*/, const char* /*name*/) {
    return nullptr;
  }
  virtual void release_pad(GstPad* pad);

  // The exception barrier, for every call from C: posts what `body` throws, and returns `failure`.
  template <typename Result, typename Body>
  Result guard(Result failure, Body&& body,
               SourceLocation where = SourceLocation::current()) noexcept {
    try {
      return std::forward<Body>(body)();
    } catch (...) {
      post_current_exception(where);
      return failure;
    }
  }
  template <typename Body>
  bool guard(Body&& body, SourceLocation where = SourceLocation::current()) noexcept {
    return guard(
        false, [&] { return std::forward<Body>(body)(), true; }, where);
  }

  void warn(const std::string& message, SourceLocation where = SourceLocation::current()) const;
  // The element's debug category.
  const DebugLog& log() const { return tally_.log(); }
  void post_message(Handle<GstStructure> fields) const;
  // Warns once per cause, and is the property `stats`. It is cleared at each start.
  Tally& tally() { return tally_; }

  GstElement* gst() const { return element_; }
  std::string name() const;
  bool started() const { return started_; }
  // Whether it has posted an error since it started. Its state may then be half-changed, so the
  // plumbing passes it no more data.
  bool failed() const { return failed_; }
  // GST_CLOCK_TIME_NONE until the element has a clock.
  GstClockTime running_time() const;
  // The last timestamp of its stream in this segment, or GST_CLOCK_TIME_NONE.
  GstClockTime position() const { return position_; }
  void set_position(GstClockTime position) { position_ = position; }

 protected:
  // Makes a pad from the class's template. Set its functions, and then add it to the element.
  GstPad* new_pad(const char* template_name, const char* name = nullptr) const;
  // The same for a request. It fills in a number if there is a %u. Null if the name is taken.
  GstPad* new_request_pad(GstPadTemplate* pad_template, const char* name) const;
  // For a constructor. See pause_gap.h.
  void send_gap_at_pauses(GstPad* pad, GstPad* ordered_by);
  void log_event(GstEvent* event) const;
  // Calls start(), after which the element counts as started. For Configured.
  virtual void run_start();

 private:
  friend class ElementType;

  static Element* find(gpointer object);
  static void attach(GstElement* element, Element* self);
  GstStateChangeReturn change_state(GstStateChange transition, GstElementClass* parent);
  void shut_down();
  void post_current_exception(SourceLocation caught_at) noexcept;
  std::string debug_text() const;

  GstElement* element_;
  Messenger messenger_;
  Tally tally_;
  std::unique_ptr<PauseGap> pause_gap_;
  std::atomic<GstClockTime> position_ = GST_CLOCK_TIME_NONE;
  std::atomic<bool> started_ = false;
  std::atomic<bool> failed_ = false;
};

// Gives `Base` (Element or one of its subclasses) a struct of settings, whose members are the
// element's properties and whose initialisers are their defaults.
template <typename Base, typename SettingsStruct>
class Configured : public Base {
 public:
  using Settings = SettingsStruct;
  using Base::Base;

  Settings settings() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  // With `at_once`, a running element is asked to take the change, and may refuse it.
  void change_settings(const std::function<void(Settings&)>& change, bool at_once) {
    const std::scoped_lock changing(change_mutex_);
    Settings changed = settings();
    change(changed);
    if (at_once && this->started()) {
      reconfigure(changed);
    } else if (at_once) {
      missed_change_ = true;
    }
    const std::scoped_lock lock(mutex_);
    settings_ = std::move(changed);
  }

 protected:
  // Called on the application's thread when a property that may change while playing does. If it
  // throws, the old value stays in force, with a warning.
  virtual void reconfigure(const Settings& /*settings*/) {}

 private:
  // start() may have read the settings before a change that comes while it runs.
  void run_start() override {
    std::unique_lock changing(change_mutex_);
    Settings before = settings();
    missed_change_ = false;
    changing.unlock();
    Base::run_start();
    changing.lock();
    try {
      if (missed_change_) reconfigure(settings());
    } catch (const Error& error) {
      this->warn(std::string("a property keeps its old value: ") + error.what(), error.where());
      const std::scoped_lock lock(mutex_);
      settings_ = std::move(before);
    }
  }

  std::recursive_mutex
      change_mutex_;  // Orders changes, and guards the next. Taken before `mutex_`.
  bool missed_change_ = false;
  mutable std::mutex mutex_;  // Guards `settings_`.
  Settings settings_;
};

}  // namespace ldv::gst
