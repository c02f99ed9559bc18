#include "channel/mail/digests.h"

#include "channel/query/evaluator.h"
#include "store/names.h"

namespace ldv::channel::mail {

// A connection, and one channel's query on it.
class Digester::Reader {
 public:
  Reader(const Digester& digester, const Channel& channel, RowFilters filters)
      : channel_(channel.id),
        filters_(std::move(filters)),
        database_(digester.path_, store::Access::kRead) {
    sqlite3_create_function(database_.handle(), "ldv_may_see", 1, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                            this, may_see, nullptr, nullptr);
    evaluator_.emplace(database_, channel, digester.time_limit_, digester.stop_, filters_);
  }

  const RowFilters& filters() const { return filters_; }

  // They all have the same marks.
  void fill(std::span<Digest*> digests) {
    const store::Transaction reading(database_);
    const Marks until = versions();
    // What is shared is worked out once, for nobody in particular.
    evaluator_->begin(digests[0]->since, filters_.empty() ? digests.size() : 1);
    for (Digest* digest : digests) {
      digest_ = digest;
      digest->until = until;
      try {
        digest->count = evaluator_->evaluate(digest->arguments, digest->rows);
        digest->rows = '[' + digest->rows + ']';
      } catch (const QueryFailure& failure) {
        digest->rows.clear();
        digest->failure = failure.what();
      }
    }
    evaluator_->end();
  }

 private:
  // Of a record's owner.
  static void may_see(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    const Digest& digest = *static_cast<const Reader*>(sqlite3_user_data(context))->digest_;
    const auto* owner = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
    const bool may = owner == nullptr ? !digest.requested : store::same_name(owner, digest.address);
    sqlite3_result_int(context, may ? 1 : 0);
  }

  Marks versions() {
    Marks marks;
    store::Statement row(database_,
                         "SELECT d.id, d.version FROM ldv_marks JOIN ldv_datasets d "
                         "ON d.id = dataset WHERE channel = ?");
    for (row.with(channel_); row.step();) marks[row.integer(0)] = row.integer(1);
    return marks;
  }

  std::int64_t channel_;
  RowFilters filters_;
  store::Database database_;
  std::optional<Evaluator> evaluator_;
  const Digest* digest_ = nullptr;  // The one in hand.
};

Digester::Digester(std::string path, Time time_limit, std::stop_token stop)
    : path_(std::move(path)), time_limit_(time_limit), stop_(std::move(stop)) {}

Digester::~Digester() = default;

void Digester::fill(const form::Offers& offers, const Channel& channel,
                    std::span<Digest*> digests) {
  if (digests.empty()) return;
  std::erase_if(readers_, [&](const auto& reader) {
    return std::ranges::count(offers.channels(), reader.first, &Channel::id) == 0;
  });
  RowFilters filters;
  for (const auto& table : offers.private_to_subscriber(channel))
    filters[table->dataset.id] = "ldv_may_see(" + table->owner() + ")";
  std::unique_ptr<Reader>& reader = readers_[channel.id];
  if (!reader || reader->filters() != filters)
    reader = std::make_unique<Reader>(*this, channel, std::move(filters));

  std::map<Marks, std::vector<Digest*>> groups;
  for (Digest* digest : digests) groups[digest->since].push_back(digest);
  for (auto& [since, group] : groups) reader->fill(group);
}

}  // namespace ldv::channel::mail
