#include "tests/elements/model/client.h"

#include <nlohmann/json.hpp>

#include "elements/base/streams.h"

namespace ldv::test {

void send(const Pipeline& pipeline, const std::map<std::string, double>& values, Time time) {
  ReadingsBuilder builder;
  for (const auto& [source, value] : values) {
    builder.add({.source = source, .time = time, .value = value});
  }
  pipeline.push("in", gst::to_buffer(builder.take()));
}

Client::Client(GstElement* sink) : sink_(GST_ELEMENT(gst_object_ref(sink))) {
  const auto on_changed = +[](GstElement*, const gchar* line, Client* self) {
    const std::scoped_lock lock(self->mutex_);
    self->lines_.emplace_back(line);
    self->arrived_.notify_all();
  };
  g_signal_connect(sink, "changed", G_CALLBACK(on_changed), this);
}

Client::~Client() {
  g_signal_handlers_disconnect_by_data(sink_.get(), this);
  // A handler that has already begun holds this.
  const auto pad = own(gst_element_get_static_pad(sink_.get(), "sink"));
  const gst::StreamLock lock(pad.get());
}

std::string Client::next_line() {
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [this] { return read_ < lines_.size(); });
  return lines_[read_++];
}

std::string Client::next() {
  const auto notification = nlohmann::json::parse(next_line());
  time_ = from_seconds(notification.at("time"));
  for (const auto& source : notification.at("removed")) copy_.erase(source.get<std::string>());
  for (const auto& row : notification.at("set")) copy_[row.at("source")] = {row.at("value")};
  std::string text;
  for (const auto& [source, row] : copy_) text += source + "=" + to_text(row.value) + " ";
  return text;
}

std::size_t Client::unread() {
  const std::scoped_lock lock(mutex_);
  return lines_.size() - read_;
}

std::string Client::state() const {
  gchar* json = nullptr;
  g_signal_emit_by_name(sink_.get(), "get-state", &json);
  return own(json).get();
}

}  // namespace ldv::test
