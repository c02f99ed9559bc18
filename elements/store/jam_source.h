// What ldvstoresink jams=true makes of the alerts among its readings, and asks of their ldvalert.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "alert/journal.h"
#include "store/jams.h"

namespace ldv::gst {

class JamSource {
 public:
  // `pad` is the sink's. `address` tells its database from others.
  JamSource(GstPad* pad, const std::string& address);

  // Once the stream has begun. Gives what an earlier run was told and did not commit.
  std::vector<store::Jam> follow();
  // Moves the batch's alerts to `jams`, and returns the rest.
  std::shared_ptr<const ReadingBatch> split(std::shared_ptr<const ReadingBatch> batch,
                                            std::vector<store::Jam>& jams) const;
  // Nothing if there is no ldvalert upstream.
  std::optional<std::vector<store::Jam>> open_jams() const;
  // The alert with this id has been committed, as have all before it.
  void settle(const std::string& id) const;

 private:
  void add_jam(const Reading& alert, std::vector<store::Jam>& jams) const;

  GstPad* pad_;
  std::string receiver_;
  std::vector<std::shared_ptr<alert::Journal>> journals_;
};

}  // namespace ldv::gst
