// The steps of an HttpPoll that wants only the first key frame of a clip or an HLS segment.
//
// It asks for a range a little longer than the camera's last key frame needed. If that is too
// short, it asks again for twice as much, from the start, since a clip may be replaced meanwhile. A
// server that ignores the range is cut off. An MP4 whose index comes last takes a second range.
#include <algorithm>
#include <utility>

#include "camera/polling/http_poll.h"
#include "core/value.h"

namespace ldv::camera {
namespace {

// Enough for most key frames of 720p.
constexpr std::size_t kFirstGuess = 96U << 10;

std::string range_text(std::size_t first, std::size_t size) {
  return std::to_string(first) + '-' + std::to_string(first + size - 1);
}

}  // namespace

std::size_t HttpPoll::head_size() {
  return trace().key_frame_bytes > 0 ? trace().key_frame_bytes : kFirstGuess;
}

http::Progress HttpPoll::cut_off(const http::Response& response, std::size_t end) {
  const std::size_t size = response.body.size();
  // An answer that is left to end keeps its connection.
  return response.status == 200 && size >= end && response.length != size
             ? http::Progress::kEnough
             : http::Progress::kWaiting;
}

void HttpPoll::fetch_head() {
  const bool is_segment = !segments_.empty();
  http::Request request = request_for(is_segment ? trace().segment_url : entry().location);
  const std::string own_range = is_segment ? segments_.front().range : "";
  const auto number = [&](std::size_t from, std::size_t size) {
    return static_cast<std::size_t>(parse_number(own_range.substr(from, size)).value_or(0));
  };
  const std::size_t first = number(0, own_range.find('-'));
  const bool wants_all =
      head_size() >= kLargestClip ||
      (!own_range.empty() && first + head_size() > number(own_range.find('-') + 1, kNowhere));
  request.range = wants_all ? own_range : range_text(first, head_size());
  if (!wants_all) {
    request.on_data = [end = first + head_size()](const http::Response& so_far) {
      return cut_off(so_far, end);
    };
  }
  then_fetch(std::move(request), [this, wants_all](http::Response answer) {
    if (!wants_all && refuses_range(answer)) return fetch_longer_head(kLargestClip);
    check(answer);
    on_head(std::move(answer), wants_all);
  });
}

bool HttpPoll::refuses_range(const http::Response& response) {
  return response.status == 400 || response.status == 416 || response.status == 501;
}

void HttpPoll::fetch_longer_head(std::size_t size) {
  trace().key_frame_bytes = std::min(size, kLargestClip);
  fetch_head();
}

void HttpPoll::on_head(http::Response response, bool is_whole) {
  const std::size_t size = response.body.size();
  is_whole = is_whole || size < head_size() || (response.status == 200 && response.length == size);
  Head head{.bytes = std::move(response.body), .is_whole = is_whole};
  if (!segments_.empty()) {
    const Segment& segment = segments_.front();
    if (!segment.key_uri.empty())
      head.bytes = decrypt(head.bytes, key_.second, segment.iv, is_whole);
    return decode_head(std::move(head));
  }
  head.validators = response.validators;
  gives_ranges_ = gives_ranges_ || response.status == 206;
  const std::optional<std::size_t> index_at = index_after(head.bytes);
  if (index_at && is_whole && gives_ranges_ && *index_at < size) {
    // So that the next poll knows how little of it is needed.
    head.tail = head.bytes.substr(*index_at);
    head.tail_at = *index_at;
  }
  if (!index_at || is_whole) return decode_head(std::move(head));
  if (response.status != 206 && !tried_range_) {
    tried_range_ = true;
    return fetch_head();
  }
  if (response.status != 206 || *index_at <= size) return fetch_longer_head(kLargestClip);
  head.tail_at = *index_at;
  fetch_index(std::move(head));
}

void HttpPoll::fetch_index(Head head) {
  http::Request request = request_for(entry().location);
  request.range = range_text(head.tail_at, kLargestClip);
  then_fetch(std::move(request), [this, head = std::move(head)](http::Response answer) mutable {
    if (!answer.ok() || answer.validators != head.validators) {
      return fetch_longer_head(kLargestClip);
    }
    head.tail = std::move(answer.body);
    decode_head(std::move(head));
  });
}

void HttpPoll::decode_head(Head head) {
  result().medium = Medium::kClips;
  // A segment's header, if it has one, is in `clip_`.
  head.bytes.insert(0, clip_);
  then_run(tools().decoders, [this, head = std::move(head)] {
    auto key_frame = tools().video.key_frame({head.bytes, head.tail, head.tail_at});
    if (!key_frame && !head.is_whole) return fetch_longer_head(2 * head_size());
    const std::size_t used = (key_frame ? key_frame->bytes_used : head.bytes.size()) - clip_.size();
    // A camera's key frames vary in size with the light and the traffic.
    trace().key_frame_bytes = std::min(used + used / 4 + 1024, kLargestClip);
    std::optional<std::string> jpeg =
        key_frame ? std::move(key_frame->jpeg)
                  : first_picture(tools().video.read_clip(head.bytes, Pictures::kJpeg));
    if (!jpeg) return;
    if (!note_version(std::hash<std::string>()(*jpeg), head.validators)) return emit(Unchanged{});
    emit(Picture{std::move(*jpeg)});
  });
}

}  // namespace ldv::camera
