// A poll over HTTP. The answer's bytes show whether it is a snapshot, MJPEG, a clip, endless
// video or HLS.
#pragma once

#include <deque>

#include "camera/polling/mjpeg.h"
#include "camera/polling/playlist.h"
#include "camera/polling/poll.h"
#include "camera/sniff.h"

namespace ldv::camera {

// HLS playlists and segments are fetched here too, and not by a demuxer with a client of its own,
// so that logins, limits and Retry-After hold for them, and a sample takes no real time.
class HttpPoll : public Poll {
 public:
  using Poll::Poll;

 private:
  static constexpr std::size_t kLargestClip = 64U << 20;
  static constexpr const char* kNoVideo = "the stream's playlist leads to no video";

  // The beginning of a clip or a segment.
  struct Head {
    std::string bytes;
    bool is_whole = false;
    http::Validators validators;
    std::string tail;  // An index that comes last.
    std::size_t tail_at = 0;
  };

  void begin() override;
  http::Request request_for(const std::string& url) const;
  // Throws unless the request succeeded.
  void check(const http::Response& response);

  http::Progress on_data(http::Response& response);
  void on_answer(http::Response response);
  void decode(std::string clip, http::Validators validators);
  bool has_whole_jpeg(std::string_view body);

  void on_unchanged();
  // Learns whether the server's validators can be believed. Returns whether the version is new.
  bool note_version(std::uint64_t version, const http::Validators& validators);

  bool is_endless(const http::Response& response);
  http::Progress pass_on(std::string& body);

  http::Progress take_pictures(std::string& body);
  void end_pictures(const http::Response& response);

  void on_playlist(const http::Response& response);
  void fetch_playlist(const std::string& url);
  void reload_after(Time pause);
  bool may_be_new_session(const Playlist& playlist);
  void begin_sample(const Playlist& playlist);
  void extend_sample(const Playlist& playlist);
  void fetch_segment();
  void end_of_segments();

  std::size_t head_size();
  static http::Progress cut_off(const http::Response& response, std::size_t end);
  static bool refuses_range(const http::Response& response);
  // Of the first of `segments_`, or else of the camera's own address.
  void fetch_head();
  void fetch_longer_head(std::size_t size);
  void on_head(http::Response response, bool is_whole);
  void fetch_index(Head head);
  void decode_head(Head head);

  std::optional<Content> content_;
  JpegScanner jpeg_;
  bool checking_ = false;  // It asks again, with no condition.

  // Endless video
  Time first_video_ = kNoTime;
  std::mutex feed_mutex_;  // Guards the two below, between the request and the decoder.
  std::string feed_;
  bool feed_has_ended_ = false;

  // A key frame of a clip
  bool tried_range_ = false;
  bool gives_ranges_ = false;

  // MJPEG
  MjpegSplitter splitter_;
  std::vector<Frame> held_;  // Until they have come fast enough to be video.
  bool streaming_ = false;
  Time first_picture_ = kNoTime;
  Time last_picture_ = kNoTime;

  // HLS
  int variants_ = 0;
  std::vector<std::string> cookies_;
  std::string playlist_url_;
  std::deque<Segment> segments_;
  std::pair<std::string, std::string> key_;  // Its URI and its bytes.
  std::string clip_;
  // While it follows a stream that is starting.
  Time missing_ = 0;  // Of the sample.
  Time step_ = 0;
  Time waited_ = 0;
  Time longest_wait_ = 0;
};

}  // namespace ldv::camera
