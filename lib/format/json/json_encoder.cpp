// Writes JSON Lines: a line for each reading, or for each instant of a view.
#include <algorithm>

#include "format/encoder.h"
#include "format/formats.h"
#include "format/json/json_text.h"

namespace ldv::format {
namespace {

template <typename Item, typename Append>
void append_array(std::string& out, std::string_view name, const std::vector<Item>& items,
                  Append append) {
  out.append(",\"").append(name).append("\":[");
  for (const Item& item : items) {
    if (&item != items.data()) out += ',';
    append(item);
  }
  out += ']';
}

void append_row(std::string& out, const Row& row) {
  append_json_string(out.append("{\"source\":"), row.source.view());
  append_json_value(out.append(",\"value\":"), row.value);
  for (const auto& [name, value] : row.attributes.view()) {
    if (name != "source" && name != "value") append_json_member(out, name, value);
  }
  out += '}';
}

class JsonEncoder : public Encoder {
 public:
  void write(const ReadingBatch& batch, std::string& out) override {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      append_json_reading(out, batch[i]);
      out += '\n';
    }
  }

  void write(const ViewStep& step, std::string& out) override {
    append_seconds(out.append("{\"time\":"), step.time);
    out.append(",\"seq\":").append(std::to_string(step.seq));
    if (step.key) out += ",\"key\":true";
    append_array(out, "set", step.set, [&](const Row& row) { append_row(out, row); });
    append_array(out, "removed", step.removed,
                 [&](const SharedText& source) { append_json_string(out, source.view()); });
    // Beside the rows, where no attribute can have the same name.
    if (std::ranges::any_of(step.set, [&](const Row& row) { return row.stamp != step.time; })) {
      append_array(out, "stamps", step.set, [&](const Row& row) {
        row.stamp == kNoTime ? append_json_value(out, Null()) : append_seconds(out, row.stamp);
      });
    }
    out += "}\n";
  }
};

}  // namespace

void append_json_reading(std::string& out, const Reading& reading) {
  append_json_string(out.append("{\"source\":"), reading.source);
  if (reading.seq != kNoSeq) out.append(",\"seq\":").append(std::to_string(reading.seq));
  if (reading.time != kNoTime) append_seconds(out.append(",\"time\":"), reading.time);
  if (!is_absent(reading.value)) append_json_value(out.append(",\"value\":"), reading.value);
  for (const auto& [name, value] : reading.attributes) {
    if (!is_shadowed(name, reading)) append_json_member(out, name, value);
  }
  out += '}';
}

std::unique_ptr<Encoder> make_json_encoder() { return std::make_unique<JsonEncoder>(); }

}  // namespace ldv::format
