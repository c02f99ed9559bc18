#include "camera/polling/http_poll.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace ldv::camera {
namespace {

constexpr std::size_t kLargestPicture = 16U << 20;
constexpr std::size_t kLargestText = 1U << 20;
constexpr std::size_t kLargestClip = 64U << 20;
constexpr int kMostPlaylists = 3;
// MJPEG pictures further apart than this are stills, and closer ones than that are thinned out.
constexpr Time kLongestVideoStep = kSecond;
constexpr Time kShortestVideoStep = kSecond / 50;
constexpr std::size_t kPicturesToBeVideo = 3;

[[noreturn]] void fail(Fault::Status status, const std::string& detail) {
  throw CameraError(status, detail);
}

Content content_of(const http::Response& response) {
  const Content content = sniff(response.body);
  // Only the header tells of a stream that leaves out its first boundary.
  const bool multipart = lower(response.content_type).starts_with("multipart/");
  return multipart && content != Content::kVideo ? Content::kMultipart : content;
}

}  // namespace

void HttpPoll::begin() {
  http::Request request = request_for(entry().location);
  request.validators = trace().validators;
  request.on_data = [this](http::Response& response) { return on_data(response); };
  then_fetch(std::move(request), [this](http::Response answer) { on_answer(std::move(answer)); });
}

http::Request HttpPoll::request_for(const std::string& url) const {
  http::Request request{.url = url,
                        .cookies = cookies_,
                        .timeout = rules().timeout,
                        .max_bytes = kLargestClip,
                        .reach = entry().reach};
  const http::Url home = http::Url::parse(entry().location);
  const http::Url there = http::Url::parse(url);
  if (there.scheme == home.scheme && there.server() == home.server()) {
    request.login = login();
    if (entry().trusted) request.headers = rules().headers;
  }
  return request;
}

void HttpPoll::check(const http::Response& response) {
  if (response.ok()) return;
  result().hold_server = response.retry_after;
  // Within a stream, 403 means that a session has expired.
  const bool refused = response.status == 401 || (response.status == 403 && playlists_ == 0);
  fail(refused ? Fault::Status::kDenied : Fault::Status::kUnreachable, response.problem());
}

http::Progress HttpPoll::on_data(http::Response& response) {
  if (!content_ && response.body.size() >= kSniffSize) content_ = content_of(response);
  if (content_ == Content::kMultipart) return take_pictures(response.body);
  if (content_ == Content::kText && response.body.size() > kLargestText) {
    return http::Progress::kEnough;
  }
  if (content_ != Content::kVideo && response.body.size() > kLargestPicture) {
    fail(Fault::Status::kUnreachable, "the answer is larger than 16 MiB");
  }
  return http::Progress::kWaiting;
}

void HttpPoll::on_answer(http::Response response) {
  if (response.unchanged()) return emit(Unchanged{});
  if (!content_ && response.ok()) content_ = content_of(response);
  if (content_ == Content::kMultipart) {
    take_pictures(response.body);
    return end_pictures(response);
  }
  check(response);
  if (content_ == Content::kPlaylist) return on_playlist(response);
  if (content_ == Content::kVideo) return decode(std::move(response.body), response.validators);
  if (const auto fault = fault_of_text(response.body)) return emit(*fault);
  result().medium = Medium::kPictures;
  trace().validators = response.validators;
  // A script that passes a picture on often prints a blank line or a byte order mark first.
  response.body.erase(0, response.body.find_first_not_of(" \t\r\n\xEF\xBB\xBF"));
  emit(Picture{std::move(response.body)});
}

void HttpPoll::decode(std::string clip, http::Validators validators) {
  clip_ = std::move(clip);
  then_run(tools().decoders, [this, validators = std::move(validators)] {
    const std::uint64_t version = std::hash<std::string>()(clip_);
    if (version == trace().version) {
      emit(Unchanged{});
    } else {
      emit_clip(tools().video.read_clip(std::move(clip_)));
    }
    trace().version = version;
    trace().validators = validators;
  });
}

http::Progress HttpPoll::take_pictures(std::string& body) {
  http::Progress progress = http::Progress::kWaiting;
  while (auto bytes = splitter_.take(body)) {
    const Time now = tools().now();
    if (first_picture_ == kNoTime) first_picture_ = now;
    if (!rules().continuous && now - first_picture_ >= rules().sample)
      return http::Progress::kEnough;
    progress = http::Progress::kAdvanced;
    if (now < last_picture_ + kShortestVideoStep) continue;
    if (now > last_picture_ + kLongestVideoStep && !held_.empty()) {
      if (rules().continuous) emit(std::move(held_.back().content), held_.back().time);
      held_.clear();
    }
    last_picture_ = now;
    held_.push_back({.time = now, .content = Picture{std::move(*bytes)}});
    streaming_ = streaming_ || held_.size() >= kPicturesToBeVideo;
    if (!streaming_) continue;
    for (Frame& frame : std::exchange(held_, {})) {
      std::get<Picture>(frame.content).streamed = true;
      emit(std::move(frame.content), frame.time);
    }
  }
  return progress;
}

void HttpPoll::end_pictures(const http::Response& response) {
  if (rules().continuous) result().again_in = kSecond;
  // A stream may be slower than the timeout, and one whole picture is as good as a snapshot.
  if (!held_.empty()) return emit(std::move(held_.back().content));
  if (streaming_) emit(ClipEnd{}, last_picture_);
  check(response);
  if (!streaming_) fail(Fault::Status::kCorrupt, "the MJPEG stream held no picture");
}

void HttpPoll::on_playlist(const http::Response& response) {
  result().medium = Medium::kClips;
  if (sniff(response.body) != Content::kPlaylist || ++playlists_ > kMostPlaylists) {
    fail(Fault::Status::kCorrupt, "the stream's playlist leads to no video");
  }
  cookies_ = response.cookies;
  playlist_url_ = response.url;
  const Playlist playlist = Playlist::parse(response.body);
  if (!playlist.variant.empty()) {
    return then_fetch(request_for(http::resolve(playlist_url_, playlist.variant)),
                      [this](const http::Response& answer) {
                        check(answer);
                        on_playlist(answer);
                      });
  }
  const auto wanted = rules().continuous ? playlist.since(trace().segment)
                                         : playlist.newest(trace().segment, rules().sample);
  if (rules().continuous) {
    result().again_in = std::max(playlist.segments.back().duration / 2, kSecond / 2);
  }
  if (wanted.empty()) {
    // Between segments, a notice would break into the video.
    const Time patience = 3 * playlist.segments.back().duration + rules().timeout;
    if (!rules().continuous || tools().now() > trace().last_time + patience) emit(Unchanged{});
    return;
  }
  segments_.assign(wanted.begin(), wanted.end());
  if (playlist.header) segments_.push_front(*playlist.header);
  fetch_segment();
}

void HttpPoll::fetch_segment() {
  const Segment& segment = segments_.front();
  const bool needs_key = !segment.key_uri.empty() && segment.key_uri != key_.first;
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
    decode(std::move(clip_), {});
  });
}

}  // namespace ldv::camera
