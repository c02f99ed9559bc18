#include "tools/run/flow.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/backoff.h"
#include "core/error.h"
#include "elements/base/streams.h"
#include "http/url.h"
#include "tools/run_pipeline.h"

namespace ldv::tools::run {
namespace {

constexpr Backoff kRestarts = {.longest = 32 * kSecond};
constexpr Time kRecoveredAfter = 60 * kSecond;

std::string names_in(GstCaps* caps) {
  std::string names = gst_caps_is_any(caps) ? "any stream" : "";
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const char* name = gst_structure_get_name(gst_caps_get_structure(caps, i));
    if (names.find(name) == std::string::npos) names.append(i > 0 ? " or " : "").append(name);
  }
  return names;
}

}  // namespace

Flow::Flow(Topology topology) : topology_(std::move(topology)) {
  for (std::size_t i = 0; i < topology_.pipes.size(); ++i) nodes_.push_back({*this, i});
  for (std::size_t i = 0; i < topology_.connections.size(); ++i) {
    nodes_[topology_.connections[i].from].outputs.push_back(i);
    nodes_[topology_.connections[i].to].inputs.push_back(i);
  }
  for (Node& node : nodes_) {
    GstCaps* takes = checked_.emplace_back(make(node))->takes();
    if (takes != nullptr) node.takes = own(gst_caps_ref(takes));
  }
  for (const Connection& connection : topology_.connections) check(connection);
}

Flow::~Flow() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  restarted_.notify_all();
  // The last first, which wakes whatever waits to push into it.
  std::for_each(nodes_.rbegin(), nodes_.rend(), [](const Node& node) {
    if (node.pipe) gst_element_set_state(node.pipe->pipeline(), GST_STATE_NULL);
    if (node.stopped.valid()) node.stopped.wait();
  });
}

std::shared_ptr<Pipe> Flow::make(const Node& node) const {
  return std::make_shared<Pipe>(topology_.pipes[node.place], node.inputs.size(),
                                !node.outputs.empty());
}

void Flow::check(const Connection& connection) {
  GstCaps* given = checked_[connection.from]->gives();
  GstCaps* taken = checked_[connection.to]->takes();
  const auto both = own(gst_caps_intersect(given, taken));
  if (gst_caps_is_empty(both.get())) {
    throw Error(Error::Kind::kSetting, "the pipe \"" + topology_.pipes[connection.from].name +
                                           "\" gives " + names_in(given) + ", but \"" +
                                           topology_.pipes[connection.to].name + "\" takes " +
                                           names_in(taken) + '.');
  }
  types_.push_back(names_in(both.get()));
}

void Flow::start(Node& node, std::shared_ptr<Pipe> pipe) {
  if (GstAppSink* output = pipe->output()) {
    // So that a pipe which can give several types gives the one that is taken.
    auto wanted = own(gst_caps_new_any());
    for (const std::size_t line : node.outputs) {
      wanted =
          own(gst_caps_intersect(wanted.get(), nodes_[topology_.connections[line].to].takes.get()));
    }
    gst_app_sink_set_caps(output, wanted.get());
    GstAppSinkCallbacks callbacks{};
    callbacks.new_sample = [](GstAppSink* sink, gpointer data) {
      const auto sample = own(gst_app_sink_pull_sample(sink));
      if (sample) static_cast<Node*>(data)->flow.pass_on(*static_cast<Node*>(data), sample.get());
      return GST_FLOW_OK;
    };
    gst_app_sink_set_callbacks(output, &callbacks, &node, nullptr);
  }
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const GstPadProbeCallback on_event = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
      GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
      if (GST_EVENT_TYPE(event) == GST_EVENT_CUSTOM_UPSTREAM) {
        static_cast<Node*>(data)->flow.pass_back(*static_cast<Node*>(data), event);
      }
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_BASE_SRC_PAD(pipe->input(i)), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, on_event,
                      &nodes_[topology_.connections[node.inputs[i]].from], nullptr);
  }
  // One running time for all, so that latency counts from the first pipe.
  gst_pipeline_use_clock(GST_PIPELINE(pipe->pipeline()), own(gst_system_clock_obtain()).get());
  gst_element_set_start_time(pipe->pipeline(), GST_CLOCK_TIME_NONE);
  gst_element_set_base_time(pipe->pipeline(), base_time_);
  node.started_at = g_get_monotonic_time();
  node.restart_at = kNever;
  // If it fails, its bus says why. A pipe that cannot start the first time has a wrong setting,
  // which no restart would mend.
  if (gst_element_set_state(pipe->pipeline(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE &&
      node.failures == 0) {
    node.failures = topology_.pipes[node.place].restarts;
  }

  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (nodes_[topology_.connections[node.inputs[i]].from].ended) {
      gst_app_src_end_of_stream(pipe->input(i));
    }
  }
  const std::scoped_lock lock(mutex_);
  node.pipe = std::move(pipe);
  restarted_.notify_all();
}

// It waits for a pipe that is being restarted, and so holds back those before it.
void Flow::pass_on(Node& node, GstSample* sample) {
  for (const std::size_t line : node.outputs) {
    Node& next = nodes_[topology_.connections[line].to];
    for (GstFlowReturn flow = GST_FLOW_FLUSHING; flow == GST_FLOW_FLUSHING;) {
      std::unique_lock lock(mutex_);
      restarted_.wait(lock, [&] { return stopping_ || next.pipe; });
      if (stopping_) return;
      const std::shared_ptr<Pipe> pipe = next.pipe;
      lock.unlock();
      flow = gst_app_src_push_sample(
          pipe->input(std::ranges::find(next.inputs, line) - next.inputs.begin()), sample);
    }
  }
}

void Flow::end(Node& node) {
  node.ended = true;
  for (const std::size_t line : node.outputs) {
    Node& next = nodes_[topology_.connections[line].to];
    if (!next.pipe) continue;
    gst_app_src_end_of_stream(
        next.pipe->input(std::ranges::find(next.inputs, line) - next.inputs.begin()));
  }
}

// Such as a request for a key frame.
void Flow::pass_back(Node& to, GstEvent* event) {
  std::unique_lock lock(mutex_);
  if (!to.pipe) return;
  const auto pad = own(gst_element_get_static_pad(GST_ELEMENT(to.pipe->output()), "sink"));
  lock.unlock();
  gst_pad_push_event(pad.get(), gst_event_ref(event));
}

void Flow::run() {
  catch_stop_signals();
  base_time_ = gst_clock_get_time(own(gst_system_clock_obtain()).get());
  std::for_each(nodes_.rbegin(), nodes_.rend(), [this](Node& node) {
    start(node, std::move(checked_[node.place]));
    look_after(node);
  });
  const auto is_over = [this] {
    for (Node& node : nodes_) look_after(node);
    return std::ranges::all_of(nodes_, &Node::ended);
  };
  supervise(is_over, [this] { return end_sources(), true; });
}

void Flow::end_sources() {
  ending_ = true;
  for (Node& node : nodes_) {
    if (!node.inputs.empty() || node.ended) continue;
    if (node.pipe) {
      // Not on this thread: a source takes the event only once its push has returned, and that may
      // wait for a pipe that this thread has yet to restart.
      gst_element_call_async(
          node.pipe->pipeline(),
          [](GstElement* pipeline, gpointer) {
            gst_element_send_event(pipeline, gst_event_new_eos());
          },
          nullptr, nullptr);
    } else {
      end(node);
    }
  }
}

void Flow::look_after(Node& node) {
  if (!node.ended && g_get_monotonic_time() >= node.restart_at &&
      node.stopped.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    start(node, make(node));
  }
  if (!node.pipe) return;
  // The end is taken from the bus, where an error comes before the end that a failing source sends.
  const BusNews news = read_bus(node.pipe->pipeline());
  if (news.ended) end(node);
  if (news.error) on_failure(node, http::redact(*news.error));
}

void Flow::on_failure(Node& node, const std::string& cause) {
  const PipeSpec& spec = topology_.pipes[node.place];
  const Time now = g_get_monotonic_time();
  const std::string text = "the pipe \"" + spec.name + "\" failed: " + cause;
  if (now - node.started_at >= kRecoveredAfter) node.failures = 0;
  if (ending_ || node.failures >= spec.restarts) throw Error(Error::Kind::kInput, text);
  std::fprintf(stderr, "ldv: warning: %s\nldv: restarting it.\n", text.c_str());
  node.restart_at = now + kRestarts.pause(node.failures++);
  node.ended = false;

  std::unique_lock lock(mutex_);
  const std::shared_ptr<Pipe> dead = std::move(node.pipe);
  restarted_.notify_all();
  lock.unlock();
  // Not on this thread: it may be waiting for the next pipe, which may have to be restarted too.
  node.stopped = std::async(std::launch::async,
                            [dead] { gst_element_set_state(dead->pipeline(), GST_STATE_NULL); });
}

}  // namespace ldv::tools::run
