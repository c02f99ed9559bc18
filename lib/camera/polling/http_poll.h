// A poll over HTTP. The answer's bytes show whether it is a snapshot, MJPEG, a clip or HLS.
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
  void begin() override;
  http::Request request_for(const std::string& url) const;
  // Throws unless the request succeeded.
  void check(const http::Response& response);

  http::Progress on_data(http::Response& response);
  void on_answer(http::Response response);
  void decode(std::string clip, http::Validators validators);

  http::Progress take_pictures(std::string& body);
  void end_pictures(const http::Response& response);

  void on_playlist(const http::Response& response);
  void fetch_segment();

  std::optional<Content> content_;

  // MJPEG
  MjpegSplitter splitter_;
  std::vector<Frame> held_;  // Until they have come fast enough to be video.
  bool streaming_ = false;
  Time first_picture_ = kNoTime;
  Time last_picture_ = kNoTime;

  // HLS
  int playlists_ = 0;
  std::vector<std::string> cookies_;
  std::string playlist_url_;
  std::deque<Segment> segments_;
  std::pair<std::string, std::string> key_;  // Its URI and its bytes.
  std::string clip_;
};

}  // namespace ldv::camera
