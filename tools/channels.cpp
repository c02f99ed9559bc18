// ldv channels
#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <thread>

#include "channel/service.h"
#include "tools/command.h"

namespace ldv::tools {
namespace {

struct ChannelsArguments {
  channel::ServiceOptions options;
  bool once = false;
};

// The first Ctrl-C stops in good order, and a second at once, which loses nothing committed.
void watch_signals(std::stop_source source) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then a write error.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, source = std::move(source)]() mutable {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    sigwait(&signals, &signal);
    _exit(1);
  }).detach();
}

int run_channels(const ChannelsArguments& request) {
  const std::stop_source source;
  watch_signals(source);
  const channel::Log log = [](const std::string& line) {
    std::fprintf(stderr, "ldv: %s\n", line.c_str());
  };
  if (request.once) return channel::run_once(request.options, log, source.get_token()) ? 0 : 1;
  channel::serve(request.options, log, source.get_token());
  return 0;
}

}  // namespace

Command channels_command() {
  const auto request = std::make_shared<ChannelsArguments>();
  return {"channels",
          "Run a database's feeds, channels and brokers",
          {{"DB", &request->options.database, "A database of ldv sql"},
           {"--once", &request->once, "Run each channel once, deliver, and exit"},
           {"--timeout", &request->options.time_limit,
            "For one subscriber's query, and for the part that all share"},
           {"--partitions", &request->options.partition.count,
            "Between how many workers the subscriptions are split"},
           {"--partition", &request->options.partition.index, "Which of them this is, from 0"}},
          [request] { return run_channels(*request); }};
}

}  // namespace ldv::tools
