// Writes binary frames, each of which can be read without those before it.
#include <deque>
#include <unordered_map>

#include "format/binary/binary_frame.h"
#include "format/encoder.h"
#include "format/formats.h"
#include "format/limits.h"
#include "view/sequence.h"
#include "view/slots.h"

namespace ldv::format {
namespace {

constexpr std::size_t kGoodAttributeBytes = kMebibyte;

// The readings of one frame.
struct Columns {
  std::vector<std::int64_t> keys;  // Of the frame's sources.
  std::vector<std::int64_t> sources;
  std::vector<Time> times;
  std::vector<double> values;
  std::vector<std::int64_t> seqs;
  std::vector<std::int64_t> sets;
  std::deque<std::string> packed_sets;
  std::unordered_map<std::string_view, std::uint16_t> set_numbers;
  std::size_t set_bytes = 0;

  void add_attributes(AttributesView attributes) {
    if (!sets.empty() && packed_sets[sets.back()] == attributes.packed()) {
      sets.push_back(sets.back());
      return;
    }
    auto known = set_numbers.find(attributes.packed());
    if (known == set_numbers.end()) {
      const auto number = static_cast<std::uint16_t>(packed_sets.size());
      known = set_numbers.emplace(packed_sets.emplace_back(attributes.packed()), number).first;
      set_bytes += attributes.packed().size();
    }
    sets.push_back(known->second);
  }
};

class BinaryEncoder : public Encoder {
 public:
  void write(const ReadingBatch& batch, std::string& out) override {
    if (batch.size() > 0 && batch.names != names_) {
      flush(out);
      names_ = batch.names;
      table_ = Sequencer().key().stream;
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      add_source(batch.sources[i]);
      frame_.times.push_back(batch.times[i]);
      frame_.values.push_back(batch.values[i]);
      frame_.seqs.push_back(batch.seq(i));
      frame_.add_attributes(batch.attributes(i));
      if (frame_.sources.size() == kMaxFrameReadings || frame_.set_bytes >= kGoodAttributeBytes) {
        flush(out);
      }
    }
  }

  void flush(std::string& out) override {
    if (frame_.sources.empty()) return;
    FrameWriter writer(out, FrameType::kReadings);
    writer.put_size(frame_.sources.size());
    put_sources(writer);
    writer.put_numbers(frame_.values);
    writer.put_integers(frame_.times);
    writer.put_integers(frame_.seqs);
    writer.put_size(frame_.packed_sets.size());
    for (const std::string& set : frame_.packed_sets) writer.put_attributes(AttributesView(set));
    writer.put_integers(frame_.sets);
    writer.finish();
    frame_ = {};
  }

  void write(const ViewStep& step, std::string& out) override {
    FrameWriter writer(out, FrameType::kViewStep);
    writer.put(step.time);
    writer.put(step.seq);
    writer.put(static_cast<std::uint8_t>(step.key));
    writer.put_size(step.set.size());
    for (const Row& row : step.set) {
      writer.put_text(row.source.view());
      writer.put(row.value);
      writer.put(row.stamp);
      writer.put_attributes(row.attributes.view());
    }
    writer.put_size(step.removed.size());
    for (const SharedText& source : step.removed) writer.put_text(source.view());
    writer.finish();
  }

  void advance(Time time, std::string& out) override {
    FrameWriter writer(out, FrameType::kViewProgress);
    writer.put(time);
    writer.finish();
  }

 private:
  void add_source(SourceId id) {
    std::uint16_t& place = at_slot(places_, id);
    if (place >= frame_.keys.size() || frame_.keys[place] != id) {
      place = static_cast<std::uint16_t>(frame_.keys.size());
      frame_.keys.push_back(id);
    }
    frame_.sources.push_back(place);
  }

  void put_sources(FrameWriter& writer) const {
    writer.put(table_);
    writer.put_size(frame_.keys.size());
    writer.put_integers(frame_.keys);
    std::vector<std::int64_t> lengths;
    std::string names;
    for (const std::int64_t id : frame_.keys) {
      const std::string_view name = (*names_)[static_cast<SourceId>(id)].view();
      if (name.size() > kMaxNameBytes) {
        throw Error(Error::Kind::kLimit, "a source is longer than the limit of " +
                                             std::to_string(kMaxNameBytes) + " bytes.");
      }
      lengths.push_back(static_cast<std::int64_t>(name.size()));
      names += name;
    }
    writer.put_integers(lengths);
    writer.put_bytes(names);
    writer.put_integers(frame_.sources);
  }

  std::shared_ptr<const SourceNames> names_;
  std::uint64_t table_ = 0;  // Random, so that no two senders have the same.
  // For each id, its place in `frame_.keys`, if that holds it.
  std::vector<std::uint16_t> places_;
  Columns frame_;
};

}  // namespace

std::unique_ptr<Encoder> make_binary_encoder() { return std::make_unique<BinaryEncoder>(); }

}  // namespace ldv::format
