#include "channel/partition.h"

#include <xxhash.h>

#include "core/error.h"

namespace ldv::channel {

bool Partition::holds(std::string_view arguments) const {
  return count == 1 || XXH3_64bits(arguments.data(), arguments.size()) % count == index;
}

void Partition::claim(store::Database& database) const {
  if (index >= count) {
    throw Error(Error::Kind::kSetting,
                "--partition counts from 0, and must be below --partitions.");
  }
  if (count == 1) return;
  store::Transaction transaction(database);
  const std::int64_t claimed =
      store::Statement(database,
                       "INSERT INTO ldv_partitions VALUES (?, ?) "
                       "ON CONFLICT DO UPDATE SET part = part RETURNING part")
          .with(std::int64_t{count}, std::int64_t{index})
          .run()
          .value_or(0);
  if (claimed != index) {
    throw Error(Error::Kind::kSetting, "this database serves partition " + std::to_string(claimed) +
                                           ". Give each worker a database of its own.");
  }
  transaction.commit();
}

}  // namespace ldv::channel
