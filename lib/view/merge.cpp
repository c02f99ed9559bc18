#include "view/merge.h"

#include <algorithm>
#include <tuple>

namespace ldv {
namespace {

// A lone reading this far ahead has a wrong clock, and must not hold up the rest of its input.
constexpr Time kLeap = 24 * 3600 * kSecond;

}  // namespace

void Merge::add(std::size_t input, std::shared_ptr<const ReadingBatch> batch) {
  if (batch->size() > 0) inputs_[input].queue.push_back(std::move(batch));
}

std::size_t Merge::waiting(std::size_t input) const {
  const auto found = inputs_.find(input);
  return found == inputs_.end() ? 0 : found->second.queue.size();
}

// Where the next reading belongs in time; kNever if there is none; nothing if that is not known
// yet.
std::optional<Time> Merge::Input::place_of_next(bool live) const {
  const bool complete = ended || live;
  if (queue.empty()) return complete ? std::optional(kNever) : std::nullopt;
  const std::vector<Time>& times = queue.front()->times;
  const Time own = std::max(time, times[next]);
  if (own == kNoTime || (time != kNoTime && own <= time + kLeap)) return own;

  const bool is_last = next + 1 == times.size();
  if (is_last && queue.size() == 1) return complete ? std::optional(own) : std::nullopt;
  const Time following = is_last ? queue[1]->times.front() : times[next + 1];
  return following != kNoTime && own > following + kLeap ? std::max(time, following) : own;
}

ReadingBatch Merge::take(bool live) {
  while (!builder_.full()) {
    Input* first = nullptr;
    Time first_time = kNever;
    for (auto& [number, input] : inputs_) {
      const std::optional<Time> time = input.place_of_next(live);
      if (!time) return builder_.take();
      if (*time < first_time) std::tie(first, first_time) = std::pair(&input, *time);
    }
    if (first == nullptr) break;
    first->time = first_time;
    builder_.add((*first->queue.front())[first->next++]);
    if (first->next < first->queue.front()->size()) continue;
    first->queue.pop_front();
    first->next = 0;
  }
  std::erase_if(inputs_,
                [](const auto& input) { return input.second.ended && input.second.queue.empty(); });
  return builder_.take();
}

}  // namespace ldv
