// The clients' views, as a tree: windows, their f1 stages, and chains of f2 stages.
//
// A new window or f1 stage must go through all that is held. If that is much, it does so in the
// background, one at a time. Until is_ready(), it belongs to that job, and only notes what it
// misses.
#pragma once

#include <list>
#include <memory>
#include <tuple>
#include <variant>
#include <vector>

#include "core/background_job.h"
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
  bool is_ready(Time now);

  // Why it has stopped following the readings, or empty. Only once it is ready.
  const std::string& failure() const { return failure_; }

 private:
  friend class View;
  friend class Views;

  template <typename Step>
  void attempt(Step&& step);
  void take_in(const History::Arrival& arrival);
  void fill_in_background(std::vector<History::Arrival> past);
  void pass_on(const WindowBatch& batch);

  Tally tally_;  // Counts by window would mean nothing to the server's owner.
  Window window_;
  Stamper stamper_;
  std::vector<Time> stamps_;
  std::string failure_;
  Time correction_ = 0;
  SharedParts<ViewSpec::Stage, View> views_;
  std::optional<std::vector<History::Arrival>> missed_;  // Until it is ready.
  BackgroundJob filling_;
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
  // The wall clock less its time.
  Time correction() const { return window_->correction_; }
  SharedParts<BroadcastKey, Broadcast>& broadcasts() { return broadcasts_; }

 private:
  friend class SharedWindow;
  friend class Views;

  template <typename Stage, typename Batch>
  void process(const Batch& batch);
  void start_in_background(WindowBatch key);
  bool is_ready();
  std::size_t count();

  std::shared_ptr<SharedWindow> window_;
  std::shared_ptr<View> parent_;
  std::variant<F1, F2> stage_;
  SharedParts<ViewSpec::Stage, View> views_;
  SharedParts<BroadcastKey, Broadcast> broadcasts_;
  std::optional<std::vector<WindowBatch>> missed_;  // Until it is ready.
  std::exception_ptr start_failure_;
  BackgroundJob starting_;
};

// A client's way to its view. It keeps alive what has been made for it so far.
struct Opening {
  ViewSpec spec;
  std::optional<Time> cost;  // Of its `where`.
  std::shared_ptr<SharedWindow> window;
  std::shared_ptr<View> f1;
};

class Views {
 public:
  // A view that was asked for is kept this long, if there is room, since its client may be polling.
  static constexpr Time kKeepFor = 90 * kSecond;
  static constexpr std::size_t kMostKept = 64;
  // For a `where` to go through the readings of its window.
  static constexpr Time kHighestCost = 2 * kSecond;

  struct Census {
    std::size_t windows = 0;
    std::size_t views = 0;  // Each stage is one.
    std::size_t bytes = 0;  // Of the windows.
  };

  Views(std::size_t max_views, std::size_t max_bytes)
      : max_views_(max_views), max_bytes_(max_bytes) {}

  // Call after publish(). `now` is as for that. Null if it is not ready yet: call again soon.
  // Throws a Refusal at a limit.
  std::shared_ptr<View> open(Opening& opening, const History& history, Time now);
  void keep(std::shared_ptr<View> view, Time clock);
  // Lets go of the views that have been kept for long enough, and ends those that have become too
  // costly as the readings held have grown.
  void review(const History& history, Time now, Time clock);

  void add(const History::Arrival& arrival);
  void publish(Time now, Time correction);
  // At the end of the stream.
  void finish();
  // After a seek. The clients have to define their views again.
  void abandon();

  Census census();

 private:
  struct Kept {
    std::shared_ptr<View> view;
    Time until;
  };

  std::shared_ptr<SharedWindow> make_window(Opening& opening, const History& history, Time now);
  std::shared_ptr<View> make_f1(const Opening& opening);
  bool has_room(const std::function<bool(const Census&)>& is_enough);
  void make_room_for_stage();
  bool is_busy() const;

  std::size_t max_views_;
  std::size_t max_bytes_;
  SharedParts<ViewSpec::Window, SharedWindow> windows_;
  std::weak_ptr<const BackgroundJob> latest_job_;
  std::list<Kept> kept_;  // The one that was asked for last comes last.
  std::size_t readings_at_review_ = 0;
  Time correction_ = 0;
};

}  // namespace ldv::server
