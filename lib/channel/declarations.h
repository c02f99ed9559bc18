// Carries out the statements that make, connect and drop things.
#pragma once

#include "channel/catalog.h"
#include "channel/language/statements.h"
#include "channel/query/resolve.h"

namespace ldv::channel {

// Throws an error that lists those that there are.
[[noreturn]] void refuse_unknown(store::Database& database, Thing thing, const std::string& name);

template <typename Named>
Named require_named(store::Database& database, Thing thing, const std::vector<Named>& all,
                    const std::string& name) {
  const Named* found = find_named(all, name);
  if (found == nullptr) refuse_unknown(database, thing, name);
  return *found;
}

// Is used in a transaction. With `conditional`, what is already as it should be is no error.
class Declarer {
 public:
  Declarer(store::Database& database, bool conditional, const Warn& warn)
      : database_(database), conditional_(conditional), warn_(warn) {}

  void operator()(const CreateType& statement);
  void operator()(const CreateDataset& statement);
  void operator()(const CreateFeed& statement);
  void operator()(const ConnectFeed& statement);
  void operator()(const StartFeed& statement);
  void operator()(const CreateBroker& statement);
  void operator()(const CreateChannel& statement);
  void operator()(const Drop& statement);

 private:
  bool exists(Thing thing, const std::string& name);
  // False if there is nothing to do.
  bool is_new(Thing thing, const std::string& name);
  void check_owners(const std::string& option, const std::string& name);
  void refuse_if_used(const Drop& drop, Thing user, const std::string& query);

  store::Database& database_;
  bool conditional_;
  const Warn& warn_;
};

}  // namespace ldv::channel
