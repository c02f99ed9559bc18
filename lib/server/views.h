// The clients' views, as a tree: windows, their f1 stages, and chains of f2 stages.
#pragma once

#include <memory>
#include <tuple>
#include <variant>
#include <vector>

#include "server/history.h"
#include "server/shared_parts.h"
#include "server/view_spec.h"
#include "view/f1/f1.h"
#include "view/f2/f2.h"
#include "view/window/stamper.h"

namespace ldv::server {

class Broadcast;
class View;

class SharedWindow {
 public:
  SharedWindow(const ViewSpec::Window& spec, std::size_t max_bytes);

  void add(const History::Arrival& arrival);
  // Brings its views up to `now`, or for kNoTime to its last reading.
  void publish(Time now);
  void finish();

  // Why it has stopped following the readings, or empty.
  const std::string& failure() const { return failure_; }

 private:
  friend class Views;

  template <typename Step>
  void attempt(Step&& step);
  void pass_on(const WindowBatch& batch);

  Tally tally_;  // Counts by window would mean nothing to the server's owner.
  Window window_;
  Stamper stamper_;
  std::vector<Time> stamps_;
  std::string failure_;
  SharedParts<ViewSpec::Stage, View> views_;
};

// It keeps what it is computed from alive.
class View {
 public:
  // A delta, the attributes asked for, and a number that tells alike broadcasts apart.
  using BroadcastKey = std::tuple<double, std::string, int>;

  View(std::shared_ptr<SharedWindow> window, const ViewSpec::Stage& f1);
  View(std::shared_ptr<View> parent, const ViewSpec::Stage& f2);

  ViewBatch key();
  const std::string& failure() const { return window_->failure(); }
  SharedParts<BroadcastKey, Broadcast>& broadcasts() { return broadcasts_; }

 private:
  friend class SharedWindow;
  friend class Views;

  template <typename Stage, typename Batch>
  void process(const Batch& batch);
  std::size_t count();

  std::shared_ptr<SharedWindow> window_;
  std::shared_ptr<View> parent_;
  std::variant<F1, F2> stage_;
  SharedParts<ViewSpec::Stage, View> views_;
  SharedParts<BroadcastKey, Broadcast> broadcasts_;
};

class Views {
 public:
  struct Census {
    std::size_t windows = 0;
    std::size_t views = 0;  // Each stage is one.
    std::size_t bytes = 0;  // Of the windows.
  };

  Views(std::size_t max_views, std::size_t max_bytes)
      : max_views_(max_views), max_bytes_(max_bytes) {}

  // Call after publish(). `now` is as for that. Throws a Refusal at a limit.
  std::shared_ptr<View> open(const ViewSpec& spec, const History& history, Time now);

  void add(const History::Arrival& arrival);
  void publish(Time now);
  // At the end of the stream.
  void finish();
  // After a seek. The clients have to define their views again.
  void abandon();

  Census census();

 private:
  std::size_t max_views_;
  std::size_t max_bytes_;
  SharedParts<ViewSpec::Window, SharedWindow> windows_;
};

}  // namespace ldv::server
