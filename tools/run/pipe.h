// A pipe from one start to its end. It is a pipeline of its own, so that its error stops no other.
#pragma once

#include <gst/app/app.h>

#include <vector>

#include "elements/base/handles.h"
#include "tools/run/topology.h"

namespace ldv::tools::run {

class Pipe {
 public:
  // Throws unless the description has an open input just if it has `inputs`, and likewise an
  // output.
  Pipe(const PipeSpec& spec, std::size_t inputs, bool has_output);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { gst_element_set_state(pipeline(), GST_STATE_NULL); }

  GstElement* pipeline() const { return pipeline_.get(); }
  GstAppSrc* input(std::size_t index) const { return inputs_.at(index); }
  GstAppSink* output() const { return output_; }
  // The stream types that it may take and give.
  GstCaps* takes() const { return takes_.get(); }
  GstCaps* gives() const { return gives_.get(); }

 private:
  GstElement* add(const char* factory);

  Handle<GstElement> pipeline_;
  std::vector<GstAppSrc*> inputs_;
  GstAppSink* output_ = nullptr;
  Handle<GstCaps> takes_;
  Handle<GstCaps> gives_;
};

}  // namespace ldv::tools::run
