#include "camera/polling/http_poll.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "core/value.h"

namespace ldv::camera {
namespace {

constexpr std::size_t kLargestPicture = 16U << 20;
constexpr std::size_t kLargestText = 1U << 20;
// Video that has no length, and is still coming after this long, is a stream and not a clip.
constexpr Time kLongestClipDownload = kSecond;
// Of so many answers in a row that a picture is unchanged, the last is checked.
constexpr int kCheckEvery = 4;
constexpr int kCheckHonestEvery = 16;
// What may stand between two bare pictures.
constexpr std::size_t kLongestGap = 256;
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
  if (!checking_ && trace().honesty != Trace::Honesty::kFalse)
    request.validators = trace().validators;
  tried_range_ = key_frame_only() && trace().is_clip && head_size() < kLargestClip;
  if (tried_range_) request.range = "0-" + std::to_string(head_size() - 1);
  request.on_data = [this](http::Response& response) {
    return tried_range_ ? cut_off(response, head_size()) : on_data(response);
  };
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
  const bool refused = response.status == 401 || (response.status == 403 && playlist_url_.empty());
  fail(refused ? Fault::Status::kDenied : Fault::Status::kUnreachable, response.problem());
}

http::Progress HttpPoll::on_data(http::Response& response) {
  std::string& body = response.body;
  if (!content_ && body.size() >= kSniffSize) content_ = content_of(response);
  if (content_ == Content::kJpeg && response.length != body.size() && has_whole_jpeg(body)) {
    // The rest of a length that is too high would never come.
    if (response.length > body.size()) return http::Progress::kEnough;
    const std::string_view after = std::string_view(body).substr(jpeg_.position(), kLongestGap);
    if (!response.length && after.find("\xff\xd8\xff") != kNowhere) content_ = Content::kMultipart;
  }
  if (content_ == Content::kMultipart) return take_pictures(body);
  if (content_ == Content::kVideo) {
    if (is_endless(response)) return pass_on(body);
    return key_frame_only() ? cut_off(response, head_size()) : http::Progress::kWaiting;
  }
  if (content_ == Content::kText && body.size() > kLargestText) return http::Progress::kEnough;
  if (body.size() > kLargestPicture) {
    fail(Fault::Status::kUnreachable, "the answer is larger than 16 MiB");
  }
  return http::Progress::kWaiting;
}

bool HttpPoll::has_whole_jpeg(std::string_view body) {
  return jpeg_.scan(body) == JpegScanner::Stop::kEnd;
}

bool HttpPoll::is_endless(const http::Response& response) {
  if (has_forked()) return true;
  if (response.length.value_or(SIZE_MAX) <= kLargestClip) return false;
  if (first_video_ == kNoTime) first_video_ = tools().now();
  return (key_frame_only() || tools().now() - first_video_ >= kLongestClipDownload ||
          response.body.size() > kLargestPicture) &&
         plays_as_it_comes(response.body);
}

http::Progress HttpPoll::pass_on(std::string& body) {
  if (!has_forked()) {
    const auto take = [this]() -> std::optional<std::string> {
      const std::scoped_lock lock(feed_mutex_);
      if (feed_.empty() && feed_has_ended_) return std::nullopt;
      return std::exchange(feed_, {});
    };
    const auto read = [this, take] {
      result().medium = Medium::kStream;
      emit_stream(tools().video.read_feed(take, rules().timeout, pictures()));
    };
    fork(read, [this] {
      const std::scoped_lock lock(feed_mutex_);
      feed_has_ended_ = true;
    });
  }
  const std::scoped_lock lock(feed_mutex_);
  feed_ += std::exchange(body, {});
  return feed_.size() < kLargestClip ? http::Progress::kAdvanced : http::Progress::kEnough;
}

// Some servers give new pictures under one date or tag.
void HttpPoll::on_unchanged() {
  const bool is_honest = trace().honesty == Trace::Honesty::kHonest;
  if (checking_ || ++trace().unchecked < (is_honest ? kCheckHonestEvery : kCheckEvery)) {
    return emit(Unchanged{});
  }
  checking_ = true;
  begin();
}

bool HttpPoll::note_version(std::uint64_t version, const http::Validators& validators) {
  const bool has_any = !validators.etag.empty() || !validators.last_modified.empty();
  const bool is_first = trace().version == 0;
  const bool is_new = std::exchange(trace().version, version) != version;
  const bool is_alike = std::exchange(trace().validators, validators) == validators;
  if (!has_any || trace().honesty == Trace::Honesty::kFalse) return is_new;
  if (is_first || (is_new && !is_alike && checking_)) {
    // The next 304 is checked: it is the first, or the picture changed just after the last.
    trace().honesty = Trace::Honesty::kUnknown;
    trace().unchecked = kCheckEvery;
    return is_new;
  }
  if (is_new) trace().honesty = is_alike ? Trace::Honesty::kFalse : Trace::Honesty::kHonest;
  trace().unchecked = 0;
  return is_new;
}

void HttpPoll::on_answer(http::Response response) {
  if (response.unchanged()) return on_unchanged();
  if (tried_range_ &&
      (refuses_range(response) || (response.ok() && sniff(response.body) != Content::kVideo))) {
    trace().is_clip = false;
    return begin();
  }
  // What has come may be all that is needed, though the answer did not end as it should.
  if (content_ == Content::kJpeg ? !response.ok() && has_whole_jpeg(response.body)
                                 : first_video_ != kNoTime && plays_as_it_comes(response.body)) {
    response.error.clear();
  }
  if (!content_ && response.ok()) content_ = content_of(response);
  if (content_ == Content::kMultipart) {
    take_pictures(response.body);
    return end_pictures(response);
  }
  check(response);
  if (content_ == Content::kPlaylist) return on_playlist(response);
  trace().is_clip = content_ == Content::kVideo;
  if (trace().is_clip && key_frame_only()) return on_head(std::move(response), false);
  if (trace().is_clip) return decode(std::move(response.body), response.validators);
  if (const auto fault = fault_of_text(response.body)) return emit(*fault);
  result().medium = Medium::kPictures;
  if (!note_version(std::hash<std::string>()(response.body), response.validators) && checking_) {
    return emit(Unchanged{});
  }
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
      emit_clip(tools().video.read_clip(std::move(clip_), pictures()));
    }
    note_version(version, validators);
  });
}

http::Progress HttpPoll::take_pictures(std::string& body) {
  http::Progress progress = http::Progress::kWaiting;
  while (auto bytes = splitter_.take(body)) {
    const Time now = tools().now();
    if (key_frame_only()) {
      if (held_.empty()) held_.push_back({.time = now, .content = Picture{std::move(*bytes)}});
      return http::Progress::kEnough;
    }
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

}  // namespace ldv::camera
