#include "elements/base/streams.h"
#include "tests/support/http_server.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

// Gives the answers in turn, and then none.
class Polling {
 public:
  explicit Polling(const std::vector<test::HttpAnswer>& answers, const std::string& properties = {})
      : server([answers, next = std::size_t{0}](const test::HttpRequest&) mutable {
          return next < answers.size() ? answers[next++]
                                       : test::HttpAnswer{test::HttpAnswer::kNever};
        }),
        pipeline(
            "ldvpollsrc name=in interval=60 timeout=200 uri=" + server.url("/data?api_key=hush ") +
            properties + " ! appsink name=out sync=false async=false"),
        clock_(pipeline.use_test_clock()) {
    pipeline.request(GST_STATE_PLAYING);
  }

  std::string next_sources() {
    const auto batch = batch_of<ReadingBatch>(pipeline.pull("out").get());
    std::string sources;
    for (std::size_t i = 0; i < batch->size(); ++i) sources += (*batch)[i].source;
    return sources;
  }

  // Moves the clock on to the next poll, and returns its time in seconds.
  GstClockTime next_poll() {
    gst_test_clock_crank(clock_);
    return gst_clock_get_time(GST_CLOCK(clock_)) / GST_SECOND;
  }

  test::HttpServer server;
  test::Pipeline pipeline;

 private:
  GstTestClock* clock_;
};

test::HttpAnswer feed(std::string_view guids) {
  std::string items;
  for (const char guid : guids) items += std::string("<item><guid>") + guid + "</guid></item>";
  return {200, "<rss><channel><title>News</title>" + items + "</channel></rss>"};
}

TEST(a_document_gives_its_readings_at_every_poll_changed_or_not) {
  Polling polling(
      {{200, R"([{"id":"a"},{"id":"b"}])", {{"ETag", "\"1\""}}}, {304}, {200, "id,value\nc,1"}});
  EXPECT_EQ(polling.next_sources(), "ab");
  EXPECT_EQ(polling.next_poll(), 60U);
  EXPECT_EQ(polling.next_sources(), "ab");
  EXPECT_EQ(polling.next_poll(), 120U);
  EXPECT_EQ(polling.next_sources(), "c");
  EXPECT_EQ(polling.server.requests().at(1).headers.at("if-none-match"), "\"1\"");
}

TEST(no_content_is_no_readings_and_no_fault) {
  Polling polling({{200, R"({"id":"a"})"}, {204}, {200, R"({"id":"b"})"}});
  EXPECT_EQ(polling.next_sources(), "a");
  polling.next_poll();
  polling.next_poll();
  EXPECT_EQ(polling.next_sources(), "b");
  EXPECT(polling.pipeline.warnings().empty());
}

TEST(a_feed_item_is_not_repeated) {
  Polling polling({feed("ba"), feed("ba"), feed("cb"), feed("dca")}, "source-field=guid");
  EXPECT_EQ(polling.next_sources(), "ab");
  for (int poll = 0; poll < 3; ++poll) polling.next_poll();
  EXPECT_EQ(polling.next_sources(), "c");
  EXPECT_EQ(polling.next_sources(), "d");
}

TEST(failures_are_warnings_that_hold_no_secret) {
  Polling polling(
      {{503, "", {{"Retry-After", "500"}}}, {200, "{\"cut"}, {500}, {200, R"({"id":"a"})"}});
  EXPECT_EQ(polling.next_poll(), 500U);
  polling.next_poll();
  polling.next_poll();
  EXPECT_EQ(polling.next_sources(), "a");
  EXPECT_EQ(polling.pipeline.stat("in", "failed-poll"), 2U);
  EXPECT_EQ(polling.pipeline.stat("in", "bad-document"), 1U);
  EXPECT(polling.pipeline.warnings().at(0).find("503") != std::string::npos);
  EXPECT(test::show(polling.pipeline.warnings()).find("hush") == std::string::npos);
}

TEST(settings_that_cannot_work_are_errors) {
  EXPECT_ERROR(Polling({{200, R"([{"mph":1,"road":"a"}])"}}).next_sources(),
               "its fields are mph, road");
  EXPECT_ERROR(test::Pipeline("ldvpollsrc ! fakesink").run(), "no uri is set");
  EXPECT_ERROR(test::Pipeline("ldvpollsrc uri=data.json ! fakesink").run(), "is no HTTP address");
}

}  // namespace
}  // namespace ldv::gst
