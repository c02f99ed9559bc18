// The tables of a database, as each version of the file adds them.
#pragma once

#include <array>

namespace ldv::store {

// Step n takes a file from version n to n + 1. A step that has been released never changes.
// Times are microseconds. `version` rises with each row written to a dataset.
inline constexpr std::array kSteps = {R"(
CREATE TABLE ldv_datasets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  mode TEXT NOT NULL,
  version INTEGER NOT NULL DEFAULT 0);

CREATE TABLE ldv_sources (
  id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL, name TEXT NOT NULL,
  UNIQUE (dataset, name));

-- What readings of a source share: a JSON object of attributes, and the names of those that vary,
-- whose values are in each reading's JSON array own. No reading that uses it is later than until.
CREATE TABLE ldv_shapes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL,
  fixed TEXT NOT NULL, varying TEXT NOT NULL, until INTEGER NOT NULL,
  UNIQUE (source, fixed, varying));

-- Readings arrive in ldv_recent, where a commit touches few pages, and move in bulk to
-- ldv_history, where a source's lie together.
CREATE TABLE ldv_recent (
  source INTEGER NOT NULL, time INTEGER NOT NULL, version INTEGER NOT NULL,
  seq INTEGER, value REAL, shape INTEGER NOT NULL, own TEXT);
CREATE TABLE ldv_history (
  source INTEGER NOT NULL, time INTEGER NOT NULL, version INTEGER NOT NULL,
  seq INTEGER, value REAL, shape INTEGER NOT NULL, own TEXT,
  PRIMARY KEY (source, time, version)) WITHOUT ROWID;
CREATE VIEW ldv_readings AS SELECT * FROM ldv_history UNION ALL SELECT * FROM ldv_recent;
)",
                                      R"(
-- Each move to ldv_history, so that a channel finds the readings that it has not seen.
CREATE TABLE ldv_moves (
  dataset INTEGER NOT NULL, version INTEGER NOT NULL, earliest INTEGER NOT NULL,
  PRIMARY KEY (dataset, version)) WITHOUT ROWID;

CREATE TABLE ldv_types (name TEXT PRIMARY KEY COLLATE NOCASE, open INTEGER NOT NULL);
CREATE TABLE ldv_fields (
  type TEXT NOT NULL COLLATE NOCASE, position INTEGER NOT NULL,
  name TEXT NOT NULL, kind TEXT NOT NULL, optional INTEGER NOT NULL,
  PRIMARY KEY (type, position)) WITHOUT ROWID;
-- Of the datasets that were declared. key is a JSON array of names.
CREATE TABLE ldv_layouts (
  dataset INTEGER PRIMARY KEY, key TEXT NOT NULL, active INTEGER NOT NULL,
  type TEXT NOT NULL COLLATE NOCASE);

CREATE TABLE ldv_feeds (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  options JSON NOT NULL, dataset TEXT COLLATE NOCASE, started BOOLEAN NOT NULL DEFAULT 0,
  stored INTEGER NOT NULL DEFAULT 0, refused INTEGER NOT NULL DEFAULT 0, last_refusal TEXT);

CREATE TABLE ldv_brokers (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  uri TEXT NOT NULL, options JSON NOT NULL);

CREATE TABLE ldv_channels (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  continuous BOOLEAN NOT NULL, push BOOLEAN NOT NULL, parameters JSON NOT NULL,
  period INTEGER NOT NULL, description TEXT NOT NULL, body TEXT NOT NULL,
  runs INTEGER NOT NULL DEFAULT 0, last_run INTEGER, error TEXT);
-- A row for each dataset that a channel reads. Rows of a later version are new to it.
CREATE TABLE ldv_marks (
  channel INTEGER NOT NULL, dataset INTEGER NOT NULL, version INTEGER NOT NULL,
  PRIMARY KEY (channel, dataset)) WITHOUT ROWID;

CREATE TABLE ldv_subscriptions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, channel INTEGER NOT NULL, arguments JSON NOT NULL,
  broker INTEGER NOT NULL, address INTEGER);
CREATE INDEX ldv_subscriptions_by_arguments ON ldv_subscriptions (channel, arguments, broker);
CREATE INDEX ldv_subscriptions_by_address ON ldv_subscriptions (address) WHERE address NOT NULL;

-- Batches that their broker has not taken yet.
CREATE TABLE ldv_outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT, broker INTEGER NOT NULL, body JSON NOT NULL);
CREATE INDEX ldv_outbox_by_broker ON ldv_outbox (broker);
-- Which part of the subscriptions is served here, when they are split into so many.
CREATE TABLE ldv_partitions (parts INTEGER PRIMARY KEY, part INTEGER NOT NULL);
-- Those of pull channels.
CREATE TABLE ldv_results (
  id TEXT NOT NULL UNIQUE, channel INTEGER NOT NULL, time INTEGER NOT NULL, results JSON NOT NULL);
CREATE INDEX ldv_results_by_time ON ldv_results (channel, time);

-- An address has used up its allowances of mail until the two times.
CREATE TABLE ldv_addresses (
  id INTEGER PRIMARY KEY AUTOINCREMENT, broker INTEGER NOT NULL,
  address TEXT NOT NULL COLLATE NOCASE, token TEXT NOT NULL UNIQUE,
  confirmed BOOLEAN NOT NULL DEFAULT 0,
  results_until INTEGER NOT NULL DEFAULT 0, answers_until INTEGER NOT NULL DEFAULT 0,
  UNIQUE (broker, address));
-- What waits for an address to confirm it. offer is channel/ID, dataset/ID, or empty.
CREATE TABLE ldv_requests (
  token TEXT PRIMARY KEY, address INTEGER NOT NULL, offer TEXT NOT NULL, arguments JSON NOT NULL,
  expires INTEGER NOT NULL);
CREATE INDEX ldv_requests_by_address ON ldv_requests (address);
-- Results that wait for their address's next mail.
CREATE TABLE ldv_notices (
  id INTEGER PRIMARY KEY, address INTEGER NOT NULL, subscription INTEGER NOT NULL,
  time INTEGER NOT NULL, results JSON NOT NULL);
CREATE INDEX ldv_notices_by_address ON ldv_notices (address);
-- Whole messages that the mail server has not taken yet.
CREATE TABLE ldv_mails (
  id INTEGER PRIMARY KEY AUTOINCREMENT, broker INTEGER NOT NULL, address INTEGER NOT NULL,
  has_results BOOLEAN NOT NULL, written INTEGER NOT NULL, due INTEGER NOT NULL,
  message TEXT NOT NULL);
CREATE INDEX ldv_mails_by_due ON ldv_mails (broker, has_results, due);
CREATE INDEX ldv_mails_by_address ON ldv_mails (address);
)",
                                      R"(
-- Marks are a JSON object: for each dataset's id, the last version that is not new. A batch has
-- those that its run began with, and a subscription those at which it was last mailed.
ALTER TABLE ldv_outbox ADD since JSON;
ALTER TABLE ldv_subscriptions ADD mailed JSON;
-- Whether its address asked for it, and not the operator. Null where that is not known.
ALTER TABLE ldv_subscriptions ADD requested BOOLEAN;
-- Null while it waits, empty once it has been carried out, and else why it was not.
ALTER TABLE ldv_requests ADD outcome TEXT;
-- The links with which publishers have signed in.
CREATE TABLE ldv_sign_ins (
  token TEXT PRIMARY KEY, address INTEGER NOT NULL, expires INTEGER NOT NULL);
)",
                                      R"(
-- While a jam is open, until is how far it is known to have lasted. open is null for one whose
-- end nobody saw. Unknown text is empty.
CREATE TABLE ldv_jams (
  number INTEGER PRIMARY KEY, dataset INTEGER NOT NULL, id TEXT NOT NULL, source TEXT NOT NULL,
  name TEXT NOT NULL, carriageway TEXT NOT NULL, began INTEGER NOT NULL, until INTEGER NOT NULL,
  open BOOLEAN, peak REAL, UNIQUE (id, dataset), UNIQUE (dataset, source, began));
CREATE INDEX ldv_jams_by_time ON ldv_jams (dataset, began);
CREATE TABLE ldv_pictures (jam INTEGER PRIMARY KEY, bytes BLOB NOT NULL);

-- See quarters.h.
CREATE TABLE ldv_quarters (
  source INTEGER NOT NULL, time INTEGER NOT NULL, totals BLOB NOT NULL,
  PRIMARY KEY (source, time)) WITHOUT ROWID;
CREATE TABLE ldv_unsummed (source INTEGER PRIMARY KEY);
INSERT INTO ldv_unsummed SELECT id FROM ldv_sources;
)"};

}  // namespace ldv::store
