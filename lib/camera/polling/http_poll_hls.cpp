// The steps of an HttpPoll that has met an HLS playlist.
//
// A server that makes a stream on demand starts with little or no video, and numbers its segments
// anew each time. So a poll follows such a playlist until it has its sample.
#include <algorithm>
#include <utility>

#include "camera/polling/http_poll.h"
#include "core/value.h"

namespace ldv::camera {
namespace {

constexpr int kMostPlaylists = 3;
constexpr Time kShortestReload = kSecond / 2;

}  // namespace

void HttpPoll::on_playlist(const http::Response& response) {
  result().medium = Medium::kClips;
  if (sniff(response.body) != Content::kPlaylist) {
    throw CameraError(Fault::Status::kCorrupt, kNoVideo);
  }
  cookies_ = response.cookies;
  playlist_url_ = response.url;
  const Playlist playlist = Playlist::parse(response.body);
  if (!playlist.variant.empty()) {
    if (++variants_ >= kMostPlaylists) throw CameraError(Fault::Status::kCorrupt, kNoVideo);
    return fetch_playlist(http::resolve(playlist_url_, playlist.variant));
  }
  if (!clip_.empty()) return extend_sample(playlist);
  if (!playlist.segments.empty()) return begin_sample(playlist);
  if (waited_ >= rules().timeout || playlist.has_ended) {
    throw CameraError(Fault::Status::kUnreachable, "the stream's playlist has only gaps");
  }
  reload_after(kShortestReload);
}

void HttpPoll::fetch_playlist(const std::string& url) {
  then_fetch(request_for(url), [this](const http::Response& answer) {
    if (!answer.ok() && !clip_.empty()) return decode(std::move(clip_), {});
    check(answer);
    on_playlist(answer);
  });
}

void HttpPoll::reload_after(Time pause) {
  waited_ += pause;
  then_wait(pause, [this] { fetch_playlist(playlist_url_); });
}

// If it is the same after all, decode() finds that out.
bool HttpPoll::may_be_new_session(const Playlist& playlist) {
  if (!playlist.is_starting || playlist.has_ended) return false;
  const auto last = std::ranges::find(playlist.segments, trace().segment, &Segment::number);
  if (last == playlist.segments.end()) return false;
  return http::resolve(playlist_url_, last->uri) != trace().segment_url ||
         (!rules().continuous && &*last == &playlist.segments.back());
}

void HttpPoll::begin_sample(const Playlist& playlist) {
  if (may_be_new_session(playlist)) trace().segment.reset();
  const Time sample = key_frame_only() ? 0 : rules().sample;
  const auto wanted = rules().continuous ? playlist.since(trace().segment)
                                         : playlist.newest(trace().segment, sample);
  if (rules().continuous) {
    result().again_in = std::max(playlist.segments.back().duration / 2, kShortestReload);
  }
  if (wanted.empty()) {
    // Between segments, a notice would break into the video.
    const Time patience = 3 * playlist.segments.back().duration + rules().timeout;
    if (!rules().continuous || tools().now() > trace().last_time + patience) emit(Unchanged{});
    return;
  }
  segments_.assign(wanted.begin(), wanted.end());
  if (playlist.is_starting && !playlist.has_ended && !rules().continuous) {
    missing_ = sample - sample / 20;
    for (const Segment& segment : wanted) missing_ -= segment.duration;
    longest_wait_ = waited_ + missing_;
    step_ = std::max(wanted.back().duration, kShortestReload);
  }
  if (playlist.header) segments_.push_front(*playlist.header);
  fetch_segment();
}

void HttpPoll::extend_sample(const Playlist& playlist) {
  for (const Segment& segment : playlist.segments) {
    const std::int64_t next = trace().segment.value_or(0) + 1 + std::ssize(segments_);
    if (segment.number != next || missing_ <= 0) continue;
    segments_.push_back(segment);
    missing_ -= segment.duration;
  }
  segments_.empty() ? end_of_segments() : fetch_segment();
}

void HttpPoll::end_of_segments() {
  if (missing_ <= 0 || waited_ >= longest_wait_ || clip_.empty() || clip_.size() >= kLargestClip) {
    return decode(std::move(clip_), {});
  }
  reload_after(std::min(step_, std::max(longest_wait_ - waited_, kShortestReload)));
}

void HttpPoll::fetch_segment() {
  const Segment& segment = segments_.front();
  const bool needs_key = !segment.key_uri.empty() && segment.key_uri != key_.first;
  if (key_frame_only() && segments_.size() == 1 && !needs_key) {
    trace().segment = segment.number;
    trace().segment_url = http::resolve(playlist_url_, segment.uri);
    return fetch_head();
  }
  http::Request request =
      request_for(http::resolve(playlist_url_, needs_key ? segment.key_uri : segment.uri));
  if (!needs_key) request.range = segment.range;
  then_fetch(std::move(request), [this, &segment, needs_key](const http::Response& answer) {
    check(answer);
    if (needs_key) {
      key_ = {segment.key_uri, answer.body};
      return fetch_segment();
    }
    clip_ += segment.key_uri.empty() ? answer.body : decrypt(answer.body, key_.second, segment.iv);
    if (segments_.size() > 1 && clip_.size() < kLargestClip) {
      segments_.pop_front();
      return fetch_segment();
    }
    trace().segment = segment.number;
    trace().segment_url = http::resolve(playlist_url_, segment.uri);
    segments_.clear();
    end_of_segments();
  });
}

}  // namespace ldv::camera
