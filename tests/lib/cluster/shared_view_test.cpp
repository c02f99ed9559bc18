#include "cluster/shared_view.h"

#include <map>

#include "tests/support/test.h"

namespace ldv::cluster {
namespace {

constexpr Time kLease = 30 * kSecond;
using Table = std::map<std::string, double>;

struct Writer {
  std::vector<ReadingBatch> change(int second, const char* source, std::optional<double> value) {
    value ? view.set({SharedText(source), *value, second * kSecond}) : view.remove(source);
    view.close_instant(second * kSecond);
    return sender.follow(view.take());
  }

  ViewWriter view;
  RowSender sender;
};

struct Reader {
  Table hear(int second, const std::vector<ReadingBatch>& batches) {
    for (const ReadingBatch& batch : batches) merger.apply(batch, second * kSecond, kLease);
    merger.close_instant(second * kSecond);
    merger.view().take();
    Table table;
    for (const RowChange& change : merger.view().key().changes) {
      table[std::string(change.row.source.view())] = change.row.value;
    }
    return table;
  }

  RowMerger merger;
};

TEST(the_rows_of_several_writers_merge_and_those_of_a_dead_one_lapse) {
  Writer north;
  Writer south;
  Reader reader;
  reader.hear(1, north.change(1, "a", 1));
  EXPECT_EQ(reader.hear(2, south.change(2, "b", 2)), Table{{"a", 1}, {"b", 2}});
  EXPECT_EQ(reader.hear(20, north.sender.repeat()), Table{{"a", 1}, {"b", 2}});
  EXPECT_EQ(reader.hear(32, {}), Table{{"a", 1}});
  EXPECT_EQ(reader.hear(33, north.change(33, "a", std::nullopt)), Table{});
}

TEST(a_writer_that_replays_the_past_changes_nothing_until_it_has_caught_up) {
  Writer first;
  Writer again;
  Reader reader;
  reader.hear(10, first.change(10, "a", 5));
  reader.hear(10, first.change(10, "b", 5));
  reader.hear(11, first.change(11, "b", std::nullopt));
  reader.hear(12, again.change(1, "b", 1));
  EXPECT_EQ(reader.hear(12, again.change(2, "a", 1)), Table{{"a", 5}});
  EXPECT_EQ(reader.hear(13, again.change(13, "a", 6)), Table{{"a", 6}});
}

}  // namespace
}  // namespace ldv::cluster
