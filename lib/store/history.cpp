// A dataset with mode=append. A camera's name and place are stored once, not with each reading.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <unordered_map>

#include "format/encoder.h"
#include "format/json/json_text.h"
#include "format/json/json_writer.h"
#include "store/earlier_readings.h"
#include "store/jams.h"
#include "store/quarters.h"
#include "store/table.h"

namespace ldv::store {
namespace {

constexpr std::int64_t kMostRecentRows = 250'000;
// A shape's `until` is rounded up to this, so that it seldom has to be written.
constexpr Time kShapeLease = 86'400 * kSecond;
constexpr std::size_t kMostCachedSources = 200'000;
constexpr std::size_t kMostCachedShapes = 8;

// A number, or text such as a time or an id: what a reader can cut out of a list at its commas.
bool fits_in_list(const Attribute& attribute) {
  if (const auto* number = std::get_if<double>(&attribute.value)) return std::isfinite(*number);
  const auto* text = std::get_if<std::string_view>(&attribute.value);
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view(" +-./:_").find(c) != std::string_view::npos;
  };
  return text != nullptr && attribute.name != "value" && attribute.name != "name" &&
         std::ranges::all_of(*text, is_plain);
}

class History : public Table {
 public:
  History(Database& database, std::int64_t dataset)
      : database_(database),
        dataset_(dataset),
        add_source_(database,
                    "INSERT INTO ldv_sources (dataset, name) VALUES (?, ?) "
                    "ON CONFLICT DO UPDATE SET name = name RETURNING id"),
        add_shape_(database,
                   "INSERT INTO ldv_shapes (source, fixed, varying, until) VALUES (?, ?, ?, ?) "
                   "ON CONFLICT DO UPDATE SET until = max(until, excluded.until) RETURNING id"),
        add_reading_(database, "INSERT INTO ldv_recent VALUES (?, ?, ?, ?, ?, ?, ?)") {}

  void write(const Reading& reading, std::int64_t version) override {
    if (sources_.size() > kMostCachedSources) forget();
    Source& source = sources_[std::string(reading.source)];
    const Shape& shape = shape_of(source, reading);
    const bool has_value = std::isfinite(reading.value);
    add_reading_
        .with(source.id, reading.time, version,
              reading.seq != kNoSeq ? std::optional(reading.seq) : std::nullopt,
              has_value ? std::optional(reading.value) : std::nullopt, shape.id,
              own_.empty() ? std::nullopt : std::optional<std::string_view>(own_))
        .run();
  }

  bool had(const Reading& reading, std::int64_t version) override {
    if (!earlier_) earlier_ = std::make_unique<EarlierReadings>(database_, dataset_, version);
    return earlier_->has(reading);
  }

  void tidy() override {
    sum_up_one_old_source(database_);
    if (database_.integer("SELECT max(rowid) FROM ldv_recent") < kMostRecentRows) return;
    sum_up_recent(database_);
    database_.execute(
        "INSERT INTO ldv_moves SELECT dataset, max(version), min(time) FROM ldv_recent "
        "CROSS JOIN ldv_sources ON id = source GROUP BY dataset;"
        "INSERT INTO ldv_history SELECT * FROM ldv_recent ORDER BY source, time, version;"
        "DELETE FROM ldv_recent");
  }

  Time newest() override {
    Statement latest(database_,
                     "WITH own AS (SELECT id FROM ldv_sources WHERE dataset = ?) "
                     "SELECT max(latest) FROM ("
                     "SELECT (SELECT max(time) FROM ldv_history WHERE source = id) AS latest "
                     "FROM own UNION ALL SELECT max(time) FROM ldv_recent WHERE source IN own)");
    return latest.with(dataset_).step() && !latest.is_null(0) ? latest.integer(0) : kNoTime;
  }

  void remove_before(Time time) override {
    const auto remove = [&](const std::string& rows) {
      Statement(database_, "DELETE FROM " + rows +
                               " < ? AND source IN (SELECT id FROM ldv_sources WHERE dataset = ?)")
          .with(time, dataset_)
          .run();
    };
    remove("ldv_history WHERE time");
    remove("ldv_recent WHERE time");
    remove_quarters_before(database_, dataset_, time);
    remove_jams_before(database_, dataset_, time);
    remove("ldv_shapes WHERE until");
    if (database_.changes() == 0) return;
    database_.execute("DELETE FROM ldv_sources WHERE id NOT IN (SELECT source FROM ldv_shapes)");
    forget();
  }

  void forget() override { sources_.clear(); }

 private:
  struct Shape {
    std::string key;  // Packed attributes, in which each that varies is 0, and then their number.
    std::int64_t id = 0;
    Time until = kNoTime;
  };
  struct Source {
    std::int64_t id = 0;
    std::vector<std::string> varying;  // Attributes whose values are stored with each reading.
    std::vector<Shape> shapes;
    Attributes before;       // Of the reading that last needed a new shape.
    std::size_t misses = 0;  // Readings in a row that needed one.

    bool varies(const Attribute& attribute) const {
      return std::ranges::find(varying, attribute.name) != varying.end() && fits_in_list(attribute);
    }
  };

  // Also sets `own_`.
  const Shape& shape_of(Source& source, const Reading& reading) {
    split(source, reading);
    auto shape = std::ranges::find(source.shapes, key_, &Shape::key);
    source.misses = shape == source.shapes.end() ? source.misses + 1 : 0;
    if (source.misses > 0) {
      if (note_changes(source, reading)) split(source, reading);
      if (source.shapes.size() == kMostCachedShapes) source.shapes.erase(source.shapes.begin());
      shape = source.shapes.insert(source.shapes.end(), {key_});
    }
    if (shape->until < reading.time) store(*shape, source, reading);
    return *shape;
  }

  void split(const Source& source, const Reading& reading) {
    fixed_.clear();
    own_.clear();
    for (const Attribute& attribute : reading.attributes) {
      if (format::is_shadowed(attribute.name, reading)) continue;
      const bool varies = source.varies(attribute);
      fixed_.add(attribute.name, varies ? Value(0.0) : attribute.value);
      if (!varies) continue;
      format::append_json_value(own_ += own_.empty() ? '[' : ',', attribute.value);
    }
    if (is_null(reading.value)) fixed_.add("value", Null());
    if (!own_.empty()) own_ += ']';
    key_.assign(fixed_.view().packed()).append(std::to_string(source.varying.size()));
  }

  // A number varies once it has changed, and text once it seems never to repeat.
  static bool note_changes(Source& source, const Reading& reading) {
    const std::size_t known = source.varying.size();
    for (const Attribute& attribute : reading.attributes) {
      const auto before = source.before.view().find(attribute.name);
      const bool counts =
          std::holds_alternative<double>(attribute.value) || source.misses > kMostCachedShapes;
      if (counts && before && *before != attribute.value && fits_in_list(attribute) &&
          !source.varies(attribute)) {
        source.varying.emplace_back(attribute.name);
      }
    }
    source.before = Attributes(reading.attributes);
    return source.varying.size() > known;
  }

  void store(Shape& shape, Source& source, const Reading& reading) {
    format::Json fixed = format::Json::object();
    format::Json varying = format::Json::array();
    for (const Attribute& attribute : fixed_.view()) {
      fixed.add(attribute.name, attribute.value);
      if (source.varies(attribute)) varying.add(attribute.name);
    }
    source.id = add_source_.with(dataset_, reading.source).run().value_or(0);
    shape.until = round_up(reading.time, kShapeLease);
    shape.id =
        add_shape_.with(source.id, fixed.text(), varying.text(), shape.until).run().value_or(0);
  }

  Database& database_;
  std::int64_t dataset_;
  Statement add_source_;
  Statement add_shape_;
  Statement add_reading_;
  std::unordered_map<std::string, Source> sources_;
  std::unique_ptr<EarlierReadings> earlier_;
  // Of the reading that is being written.
  AttributesBuilder fixed_;
  std::string key_;
  std::string own_;
};

}  // namespace

std::unique_ptr<Table> make_history(Database& database, const Dataset& dataset) {
  return std::make_unique<History>(database, dataset.id);
}

}  // namespace ldv::store
