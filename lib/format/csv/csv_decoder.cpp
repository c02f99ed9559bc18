// Reads a table of readings, or a view that we wrote as a table.
#include <algorithm>

#include "core/name_set.h"
#include "format/csv/csv_format.h"
#include "format/csv/csv_reader.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/json/json_document.h"
#include "format/limits.h"
#include "format/view_records.h"

namespace ldv::format {
namespace {

// The places of kViewColumns.
enum ViewColumn { kTime, kSeq, kChange, kRemaining, kSource, kValue, kStamp, kViewColumnCount };

bool is_view_header(std::span<const Field> cells, std::string_view Field::*part) {
  if (cells.size() < kViewColumnCount) return false;
  std::string joined;
  for (const Field& cell : cells.first(kViewColumnCount)) joined.append(cell.*part).append(",");
  joined.pop_back();
  return joined == kViewColumns;
}

Record without_last(const Record& row) {
  return {row.fields.first(row.fields.size() - 1), row.line, row.shape, row.decimal_mark, true};
}

class CsvDecoder : public Decoder {
 public:
  explicit CsvDecoder(DecoderContext& context)
      : output_(context.output),
        mapper_(context.mapper),
        reader_({
            .is_header =
                [this](auto cells) {
                  return is_view_header(cells, &Field::text) || mapper_.is_header(cells);
                },
            .is_data = [this](auto cells) { return mapper_.is_first_of_data(cells); },
            .on_header = [this](const Record& header) { take_header(header); },
            .on_record = [this](const Record& record) { take_record(record); },
            .on_bad_row = [this](auto line, const auto& reason) { reject(line, reason); },
            .live = context.output.live(),
        }) {}

  void read(std::string_view input, bool last) override {
    reader_.read(input, last);
    if (last) close_step();
  }

 private:
  void take_header(const Record& header) {
    has_extra_ = header.fields.back().name == kExtraColumn;
    is_view_ = has_extra_ && is_view_header(header.fields, &Field::name);
    if (!is_view_) mapper_.check_header(header);
  }

  void take_record(const Record& record) {
    try {
      if (is_view_) return take_change(record);
      if (!has_extra_) return mapper_.add(record);
      mapper_.add(record.fields.back().text.empty() ? without_last(record) : with_extra(record));
    } catch (const DocumentError& error) {
      reject(record.line, error.what());
    }
  }

  // The record without its last field, and with the changes that this asks for.
  Record with_extra(Record record) {
    const std::string_view json = record.fields.back().text;
    record = without_last(record);
    if (json.empty()) return record;

    extra_ = read_json(json);
    NameSet absent;
    if (const Node* without = extra_.child("without")) {
      for (const Node& name : without->children) absent.insert(name.text);
    }
    fields_.clear();
    for (const Field& field : record.fields) {
      if (!absent.contains(field.name)) fields_.add(field);
    }
    if (const Node* with = extra_.child("with")) fields_.add(*with);
    return {fields_.fields(), record.line, 0, record.decimal_mark};
  }

  void take_change(const Record& record) {
    const auto cell = [&](ViewColumn column) { return record.fields[column].text; };
    const Time time = read_stamp(cell(kTime));
    const std::uint64_t seq = read_count(cell(kSeq));
    if (time == kNoTime) return reject(record.line, "is part of a view, but has no time");
    if (step_ && (step_->seq != seq || step_->time != time)) close_step();
    if (!step_) step_ = ViewStep{time, seq};
    for (const Field& field : record.fields) step_bytes_ += field.text.size() + 1;
    if (step_bytes_ > kMaxDocumentBytes) {
      throw Error(Error::Kind::kLimit, "the view's instant at " + at_line(record.line) + " " +
                                           document_too_large().what() + ".");
    }

    if (cell(kChange) == "set") {
      std::vector<Field> fields = {record.fields[kSource], record.fields[kValue]};
      Record rest = record;
      rest.fields = record.fields.subspan(kViewColumnCount);
      std::ranges::copy(with_extra(rest).fields, std::back_inserter(fields));
      rest.fields = fields;
      step_->set.push_back(read_row(rest, read_stamp(cell(kStamp))));
    } else if (cell(kChange) == "removed") {
      step_->removed.emplace_back(cell(kSource));
    } else if (cell(kChange) == "key") {
      step_->key = true;
    } else {
      reject(record.line, "has the change " + excerpt(cell(kChange)) + ", not set, removed or key");
    }
    if (read_count(cell(kRemaining)) == 0) close_step();
  }

  void close_step() {
    if (step_) output_.add(*step_);
    step_.reset();
    step_bytes_ = 0;
  }

  void reject(std::uint64_t line, const std::string& reason) {
    mapper_.skip_row();
    output_.reject("bad-line", at_line(line) + " " + reason + ".");
  }

  Output& output_;
  ReadingMapper& mapper_;
  CsvReader reader_;
  bool has_extra_ = false;
  bool is_view_ = false;
  Node extra_;
  FlatFields fields_;
  std::optional<ViewStep> step_;
  std::size_t step_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> make_csv_decoder(DecoderContext& context) {
  return std::make_unique<CsvDecoder>(context);
}

}  // namespace ldv::format
