#include "store/export.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/clock.h"
#include "core/error.h"
#include "format/csv/csv_row.h"
#include "format/json/json_document.h"
#include "format/time/duration.h"
#include "format/time/local_time.h"
#include "store/jams.h"
#include "store/shapes.h"

namespace ldv::store {
namespace {

using format::append_csv_text;
using format::Field;

constexpr std::size_t kPieceSize = 1U << 16U;

// Two cells: ISO 8601, which is exact, and the clock's face, which spreadsheets take for a date.
void append_times(std::string& out, Time time, const format::TimeReader& zone) {
  const std::size_t start = out.size();
  format::append_iso_time(out, time, zone);
  const std::size_t date = out.find('T', start) - start;
  std::string face = out.substr(start, date + std::string_view("T18:00:00").size());
  face[date] = ' ';
  out.append(",").append(face);
}

// The attributes of the chosen sources, as ready cells.
class Shapes {
 public:
  struct Cell {
    std::string text;
    int place = -1;  // Among the reading's own values, if it is one of them.
  };
  struct Shape {
    std::string source;
    std::string value;  // One that is no number.
    std::string name;
    std::vector<Cell> cells;  // By column; the last ones may be missing.
  };

  explicit Shapes(Statement& rows) {
    while (rows.step()) add(shapes_[rows.integer(0)], rows.text(1), rows.text(2), rows.text(3));
  }

  const Shape& operator[](std::int64_t id) { return shapes_[id]; }
  const std::vector<std::string>& columns() const { return columns_; }
  bool is_ascii() const { return is_ascii_; }

 private:
  void add(Shape& shape, std::string_view source, std::string_view fixed, std::string_view names) {
    const auto is_plain = [](unsigned char c) { return c < 0x80; };
    is_ascii_ &= std::ranges::all_of(source, is_plain) && std::ranges::all_of(fixed, is_plain);
    append_csv_text(shape.source, source, false);
    std::unordered_map<std::string, int> places;
    for (const format::Node& name : format::read_json(names).children) {
      places.try_emplace(std::string(name.text), static_cast<int>(places.size()));
    }
    for (const format::Node& node : format::read_json(fixed).children) {
      Cell cell;
      if (node.kind != Field::Kind::kText) {
        cell.text = node.text;
      } else if (!node.text.empty()) {
        append_csv_text(cell.text, node.text, false);
      }
      if (const auto place = places.find(node.name); place != places.end()) {
        cell.place = place->second;
      }
      if (node.name == "name" && cell.place < 0) shape.name = cell.text;
      if (node.name == "value") {
        shape.value = cell.text;
        continue;
      }
      const std::size_t column = column_of_.try_emplace(node.name, columns_.size()).first->second;
      if (column == columns_.size()) columns_.push_back(node.name);
      shape.cells.resize(columns_.size());
      shape.cells[column] = std::move(cell);
    }
  }

  std::unordered_map<std::int64_t, Shape> shapes_;
  std::vector<std::string> columns_;
  std::unordered_map<std::string, std::size_t> column_of_;
  bool is_ascii_ = true;
};

// The columns of the query for readings.
enum Column { kTime, kShape, kValue, kSeq, kOwn };

class Exporter {
 public:
  Exporter(Shapes& shapes, const format::TimeReader& zone,
           const std::function<void(std::string_view)>& write)
      : shapes_(shapes), zone_(zone), write_(write) {
    // Without the mark, Excel takes UTF-8 for the local code page.
    out_ = std::string(shapes.is_ascii() ? "" : "\uFEFF") + "source,time,local_time,value";
  }

  void write_readings(Statement& rows) {
    out_ += ",seq";
    for (const std::string& name : shapes_.columns()) append_csv_text(out_ += ',', name, false);
    end_row();
    while (rows.step()) {
      const Shapes::Shape& shape = shapes_[rows.integer(kShape)];
      begin_row(shape.source, rows.integer(kTime));
      if (!rows.is_null(kValue)) append_number(out_, rows.number(kValue));
      out_.append(shape.value).append(",").append(rows.text(kSeq));
      split_own_values(rows.text(kOwn), items_);
      for (const Shapes::Cell& cell : shape.cells) {
        out_.append(",").append(cell.place < 0 ? std::string_view(cell.text) : "");
        if (cell.place >= 0 && std::cmp_less(cell.place, items_.size()))
          append_item(items_[cell.place]);
      }
      out_.append(shapes_.columns().size() - shape.cells.size(), ',');
      end_row();
    }
    write_(out_);
  }

  void write_summaries(Statement& rows, Time every) {
    out_ += ",min,max,count,name";
    end_row();
    Time start = kNoTime;
    while (rows.step()) {
      const Time period = format::period_of(rows.integer(kTime), every, zone_);
      if (period != start) write_period(std::exchange(start, period));
      const Shapes::Shape& shape = shapes_[rows.integer(kShape)];
      Summary& summary = period_[shape.source];
      summary.name = shape.name;
      if (!rows.is_null(kValue)) summary.add(rows.number(kValue));
    }
    write_period(start);
    write_(out_);
  }

 private:
  struct Summary {
    long double sum = 0;
    double min = HUGE_VAL;
    double max = -HUGE_VAL;
    std::size_t count = 0;
    std::string_view name;

    void add(double value) {
      sum += value;
      min = std::min(min, value);
      max = std::max(max, value);
      ++count;
    }
  };

  void append_item(std::string_view item) {
    if (!item.starts_with('"')) {
      out_ += item;
    } else if (item.size() > 2) {
      append_csv_text(out_, item.substr(1, item.size() - 2), false);
    }
  }

  void write_period(Time start) {
    for (const auto& [source, summary] : period_) {
      begin_row(source, start);
      const auto mean = static_cast<double>(summary.sum / std::max<std::size_t>(summary.count, 1));
      for (const double number : {mean, summary.min, summary.max}) {
        if (summary.count > 0) append_number(out_, number);
        out_ += ',';
      }
      out_.append(std::to_string(summary.count)).append(",").append(summary.name);
      end_row();
    }
    period_.clear();
  }

  void begin_row(std::string_view source, Time time) {
    append_times(out_.append(source).append(","), time, zone_);
    out_ += ',';
  }

  void end_row() {
    out_ += '\n';
    if (out_.size() < kPieceSize) return;
    write_(out_);
    out_.clear();
  }

  Shapes& shapes_;
  const format::TimeReader& zone_;
  const std::function<void(std::string_view)>& write_;
  std::string out_;
  std::vector<std::string_view> items_;  // The current reading's own values.
  std::map<std::string_view, Summary> period_;
};

}  // namespace

void export_csv(const ExportRequest& request, const std::function<void(std::string_view)>& write) {
  const format::TimeReader zone(request.timezone);
  Selection selection{request.source};
  selection.read_span("--", request.since, request.until, zone, wall_now());
  const Time every = request.every.empty() ? 0 : format::read_duration("--every", request.every);

  if (request.jams && every > 0) {
    throw Error(Error::Kind::kSetting, "--jams gives a row for each jam, and takes no --every.");
  }

  Snapshot snapshot(request.database, request.dataset);
  Database& database = snapshot.database;
  const Dataset& dataset = snapshot.dataset;
  if (request.jams) {
    const std::vector<Jam> jams = find_jams(snapshot, selection);
    if (!jams.empty()) return write(jams_as_csv(jams, zone));
  }
  if (!request.source.empty() &&
      !Statement(database, Selection::source_ids()).with(dataset.id, request.source).step()) {
    throw Error(Error::Kind::kNotFound, "the dataset \"" + dataset.name +
                                            "\" has no reading of the source \"" + request.source +
                                            "\". Export with --every 7d to see which it has.");
  }

  if (request.jams) return write(jams_as_csv({}, zone));

  const std::string chosen = "source IN (" + Selection::source_ids() + ")";
  Statement shape_rows(database,
                       "SELECT h.id, name, fixed, varying FROM ldv_shapes h JOIN ldv_sources s "
                       "ON s.id = source WHERE until >= ?3 AND " +
                           chosen + " ORDER BY h.id");
  Shapes shapes(shape_rows.with(dataset.id, request.source, selection.since));
  Statement rows(database,
                 "SELECT time, shape, value, seq, own, version FROM ldv_readings "
                 "WHERE time >= ?3 AND time < ?4 AND " +
                     chosen + " ORDER BY time, version");
  rows.with(dataset.id, request.source, selection.since, selection.until);
  Exporter exporter(shapes, zone, write);
  every > 0 ? exporter.write_summaries(rows, every) : exporter.write_readings(rows);
}

}  // namespace ldv::store
