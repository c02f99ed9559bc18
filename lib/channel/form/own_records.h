// The records that belong to one address. No call reads or changes another's.
#pragma once

#include <string>
#include <vector>

#include "channel/form/offer.h"

namespace ldv::channel::form {

// Changes are made in a transaction. They throw Mistakes.
class OwnRecords {
 public:
  OwnRecords(store::Database& database, std::string address)
      : database_(database), address_(std::move(address)) {}

  // As the arguments of an offer of a dataset, in the order of their keys.
  std::vector<Arguments> list(const Offer& offer) const;
  // Makes or changes the offer's records. Returns the arguments for its channel, if it has one.
  Arguments keep(const Offer& offer, Arguments arguments) const;
  // `record` is from list(). It is refused while the address has one in `others` that names it.
  void remove(const Offer& offer, const Arguments& record, const std::vector<Offer>& others) const;
  // Whether the arguments of a subscription pick a record that belongs to another address.
  bool picks_anothers(const Offer& offer, const Arguments& arguments) const;

 private:
  struct Assignment {
    const Input* input;
    store::Cell value;
  };
  using Assignments = std::vector<Assignment>;

  std::string is_own(const Table& table) const;
  store::Cell own_value(const Column& column, const store::Cell& preferred = {}) const;
  store::Cell bound_value(const Input& input, const store::Cell& preferred) const;
  store::Cell completed(const Offer& offer, const Arguments& arguments, const Input& input,
                        const store::Cell& given) const;
  void keep(const Offer& offer, const Table& table, Assignments fields) const;
  void insert(const Offer& offer, const Table& table, Assignments fields) const;
  std::string has_key(const Table& table, const Assignments& fields) const;
  std::optional<std::int64_t> run(const std::string& sql, const Assignments& values) const;

  store::Database& database_;
  std::string address_;
};

// A key for an input whose origin is kMadeUp. It is random, so that no feed is likely to use it.
store::Cell make_up_key(const Input& input);

// So that an address's records are found without reading all the others.
void index_owners(store::Database& database, const Tables& tables);

// Takes out of an older request what a newer one has set in the same record. Returns whether it
// had something to change there, and now has nothing.
bool supersede(const Offer& older, Arguments& older_arguments, const Offer& newer,
               const Arguments& newer_arguments);

}  // namespace ldv::channel::form
