// ldv worker
#include <cstdio>

#include "cluster/remote_stage.h"
#include "elements/cluster/bin_stage.h"
#include "tools/command.h"
#include "tools/run_pipeline.h"

namespace ldv::tools {
namespace {

int work(const cluster::WorkerPool& pool) {
  init_gstreamer();
  const auto make_stage = [&] { return gst::make_bin_stage(pool.pipeline); };
  make_stage();  // A mistake in it must not wait for the first call.
  catch_stop_signals();
  Tally tally(
      [](const std::string& text) { std::fprintf(stderr, "ldv: warning: %s\n", text.c_str()); });
  cluster::serve_stages(
      pool, make_stage, [] { return stop_signals() == 0; }, tally);
  return 0;
}

}  // namespace

Command worker_command() {
  const auto pool = std::make_shared<cluster::WorkerPool>();
  return {"worker",
          "Run replicas for an ldvautoscale on another machine, on one core",
          {{"PIPELINE", &pool->pipeline, "The same as ldvautoscale's pipeline"},
           {"--uri", &pool->server.uri, "NATS servers, with commas", "LDV_NATS_URI"},
           {"--group", &pool->group, "The same as ldvautoscale's group (default: default)"},
           {"--credentials-file", &pool->server.credentials, "A .creds file"},
           {"--ca-file", &pool->server.ca_file, "A PEM file of authorities to trust"},
           {"--cert-file", &pool->server.cert_file, "A PEM file with this client's certificate"},
           {"--key-file", &pool->server.key_file, "The key of that certificate"}},
          [pool] { return work(*pool); }};
}

}  // namespace ldv::tools
