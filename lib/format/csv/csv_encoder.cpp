// Writes a table: a row for each reading, or for each change of a view.
#include <deque>
#include <optional>
#include <unordered_map>

#include "core/text.h"
#include "format/csv/csv_format.h"
#include "format/csv/csv_row.h"
#include "format/encoder.h"
#include "format/formats.h"
#include "format/json/json_text.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

// The columns are those of so many first rows, or of the rows before the first flush.
constexpr std::size_t kSampleRows = 1000;

void append_cell(std::string& out, const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    append_csv_text(out, *text, true);
  } else if (const auto* number = std::get_if<double>(&value)) {
    if (!std::isfinite(*number)) return;
    const std::size_t start = out.size();
    append_number(out, *number);
    // Sixteen digits would read back as a code.
    if (*number >= 1e15 && out.find_first_of(".e", start) == std::string::npos) out += ".0";
  } else {
    out += to_text(value);
  }
}

// Rows are some fixed cells, and then attributes, for which it finds columns.
class Table {
 public:
  explicit Table(std::string_view fixed_columns) : fixed_columns_(fixed_columns) {}

  // Without attributes, the row's other cells are simply empty.
  void add(const std::string& fixed, std::optional<AttributesView> attributes, std::string& out) {
    if (has_header_) return write_row(fixed, attributes, out);
    held_.push_back({fixed, attributes ? std::optional(Attributes(*attributes)) : std::nullopt});
    for (const auto& attribute : attributes.value_or(AttributesView())) add_column(attribute.name);
    if (held_.size() == kSampleRows) flush(out);
  }

  void flush(std::string& out) {
    if (held_.empty()) return;
    out += fixed_columns_;
    for (const std::string& name : names_) append_csv_text(out += ',', name, false);
    out.append(",").append(kExtraColumn).append("\n");
    has_header_ = true;
    for (const auto& [fixed, attributes] : held_) {
      write_row(fixed, attributes ? std::optional(attributes->view()) : std::nullopt, out);
    }
    held_.clear();
  }

 private:
  struct HeldRow {
    std::string fixed;
    std::optional<Attributes> attributes;
  };

  void add_column(std::string_view name) {
    if (columns_.contains(name) || names_.size() == kMaxAttributes) return;
    const bool taken =
        name == kExtraColumn ||
        ("," + fixed_columns_ + ",").find("," + std::string(name) + ",") != std::string::npos;
    if (taken || name.empty() || trim(name) != name) return;
    columns_.emplace(names_.emplace_back(name), columns_.size());
  }

  void write_row(const std::string& fixed, std::optional<AttributesView> attributes,
                 std::string& out) {
    cells_.assign(names_.size(), std::nullopt);
    std::string with;
    for (const auto& [name, value] : attributes.value_or(AttributesView())) {
      if (const auto column = columns_.find(name); column != columns_.end()) {
        cells_[column->second] = value;
      } else {
        append_json_member(with, name, value);
      }
    }
    out += fixed;
    std::string without;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      append_cell(out += ',', cells_[i].value_or(Null()));
      if (!cells_[i] && attributes) append_json_string(without += ',', names_[i]);
    }
    out += ',';
    std::string extra;
    if (!with.empty()) extra += ",\"with\":{" + with.substr(1) + "}";
    if (!without.empty()) extra += ",\"without\":[" + without.substr(1) + "]";
    if (!extra.empty()) append_csv_text(out, "{" + extra.substr(1) + "}", false);
    out += '\n';
  }

  std::string fixed_columns_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> columns_;
  bool has_header_ = false;
  std::vector<HeldRow> held_;
  std::vector<std::optional<Value>> cells_;
};

class CsvEncoder : public Encoder {
 public:
  void write(const ReadingBatch& batch, std::string& out) override {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Reading reading = batch[i];
      fixed_.clear();
      append_csv_text(fixed_, reading.source, false);
      fixed_ += ',';
      if (reading.seq != kNoSeq) fixed_ += std::to_string(reading.seq);
      fixed_ += ',';
      if (reading.time != kNoTime) append_seconds(fixed_, reading.time);

      attributes_.clear();
      if (!is_absent(reading.value)) attributes_.add("value", reading.value);
      for (const auto& [name, value] : reading.attributes) {
        if (!is_shadowed(name, reading)) attributes_.add(name, value);
      }
      readings_.add(fixed_, attributes_.view(), out);
    }
  }

  void write(const ViewStep& step, std::string& out) override {
    std::size_t remaining = step.set.size() + step.removed.size() + (step.key ? 1 : 0);
    const auto begin_row = [&](std::string_view change) -> std::string& {
      fixed_.clear();
      append_seconds(fixed_, step.time);
      fixed_.append(",").append(std::to_string(step.seq)).append(",").append(change);
      return fixed_.append(",").append(std::to_string(--remaining)).append(",");
    };
    if (step.key) view_.add(begin_row("key").append(",,"), std::nullopt, out);
    for (const Row& row : step.set) {
      append_csv_text(begin_row("set"), row.source.view(), false);
      append_cell(fixed_ += ',', row.value);
      fixed_ += ',';
      if (row.stamp != kNoTime) append_seconds(fixed_, row.stamp);
      attributes_.clear();
      for (const auto& [name, value] : row.attributes.view()) {
        if (name != "source" && name != "value") attributes_.add(name, value);
      }
      view_.add(fixed_, attributes_.view(), out);
    }
    for (const SharedText& source : step.removed) {
      append_csv_text(begin_row("removed"), source.view(), false);
      view_.add(fixed_.append(",,"), std::nullopt, out);
    }
  }

  void flush(std::string& out) override {
    readings_.flush(out);
    view_.flush(out);
  }

 private:
  Table readings_{"source,seq,time"};
  Table view_{kViewColumns};
  std::string fixed_;
  AttributesBuilder attributes_;
};

}  // namespace

std::unique_ptr<Encoder> make_csv_encoder() { return std::make_unique<CsvEncoder>(); }

}  // namespace ldv::format
