#include <thread>

#include "elements/base/streams.h"
#include "store/database.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

// A live sink on a test clock.
class Storing {
 public:
  Storing() { pipeline.request(GST_STATE_PLAYING); }

  // Returns when the sink has set its timer.
  void push(const char* source) {
    ReadingsBuilder readings;
    readings.add({.source = source, .value = 1});
    pipeline.push("in", to_buffer(readings.take()));
    pipeline.reach(GST_STATE_PLAYING);
    gst_test_clock_wait_for_next_pending_id(clock_, nullptr);
  }

  void fire_until(const char* cause) {
    gst_test_clock_crank(clock_);
    while (pipeline.stat("out", cause) == 0) std::this_thread::yield();
  }

  std::int64_t stored() const {
    return store::Database(path, store::Access::kRead).integer("SELECT count(*) FROM readings");
  }

  std::string path = test::scratch_folder() / "history.db";
  test::Pipeline pipeline{
      "appsrc name=in is-live=true format=time caps=application/x-ldv-readings,timing=receipt"
      " ! ldvstoresink name=out mode=append database=" +
      path};

 private:
  GstTestClock* clock_ = pipeline.use_test_clock();
};

TEST(a_reading_is_committed_though_no_other_follows) {
  Storing storing;
  storing.push("a");
  EXPECT_EQ(storing.stored(), 0);
  storing.fire_until("written");
  EXPECT_EQ(storing.stored(), 1);
}

TEST(stopping_without_an_end_of_stream_loses_nothing) {
  Storing storing;
  storing.push("a");
  storing.pipeline.reach(GST_STATE_NULL);
  EXPECT_EQ(storing.stored(), 1);
}

TEST(readings_are_held_while_another_program_locks_the_database) {
  Storing storing;
  store::Database other(storing.path, store::Access::kWrite);
  other.execute("BEGIN IMMEDIATE");
  storing.push("a");
  storing.fire_until("failed-commit");
  other.execute("COMMIT");
  storing.fire_until("written");
  EXPECT_EQ(storing.stored(), 1);
  EXPECT(storing.pipeline.warnings().at(0).find("Another program") != std::string::npos);
}

}  // namespace
}  // namespace ldv::gst
