// Makes an e-mail broker's forms from what has been declared.
#pragma once

#include <vector>

#include "channel/form/offer.h"
#include "channel/form/relations.h"

namespace ldv::channel::form {

// It reads the declarations once, when it is made.
class Offers {
 public:
  Offers(store::Database& database, const BrokerSettings& settings);

  // What anyone may ask for.
  std::vector<Offer> for_anyone() const;
  std::vector<Offer> for_publishers() const;
  // Whether or not people are offered it.
  Offer of(const Channel& channel) const;

  const std::vector<Channel>& channels() const { return channels_; }
  const Tables& datasets_of(const Channel& channel) const { return relations_of(channel).tables; }
  // The datasets in which a subscriber of the channel may see only their own records. Those are
  // the personal ones, but for one whose new records the channel is there to tell everyone of.
  Tables private_to_subscriber(const Channel& channel) const;
  // The latitudes and longitudes of what the channels tell of.
  std::vector<Relations::Pair> places() const;

 private:
  const Relations& relations_of(const Channel& channel) const;
  Offer of(const std::shared_ptr<const Table>& table, Offer::Kind kind) const;
  Input input_for(const Column& field, bool published) const;
  std::optional<Column> key_named_by(const Column& field) const;
  bool is_made_up(const Column& field) const;

  std::vector<std::string> offered_;
  Tables tables_;
  std::vector<Channel> channels_;
  std::vector<Relations> relations_;  // For each channel.
};

}  // namespace ldv::channel::form
