// Reads binary frames, and finds the next one after any damage.
#include <algorithm>
#include <limits>
#include <numeric>

#include "format/binary/binary_frame.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/limits.h"
#include "format/text_decoder.h"

namespace ldv::format {
namespace {

bool in_range(Time time) { return time >= -kMaxTime && time <= kMaxTime; }
bool in_range_or_none(Time time) { return in_range(time) || time == kNoTime; }

std::string_view checked_name(std::string_view name) {
  FrameReader::require(!name.empty());
  if (name.size() > kMaxNameBytes) throw source_too_long();
  return name;
}

// Gives a frame's sources our ids. Every frame spells its names out, but they are only looked up
// the first time that the sender's key for them is seen.
class SourceTranslator {
 public:
  // Valid until the next call.
  const std::vector<SourceId>& read(FrameReader& reader) {
    interner_.forget_if_stale();
    const auto table = reader.take<std::uint64_t>();
    if (table != table_ || names_ != interner_.names()) {
      table_ = table;
      names_ = interner_.names();
      known_.clear();
    }
    const std::uint32_t count = reader.take_size();
    FrameReader::require(count > 0 && count <= kMaxFrameReadings);
    reader.take_integers(count, ids_);  // The keys, until they are replaced.
    reader.take_integers(count, lengths_);
    const char* name =
        reader.take_bytes(std::accumulate(lengths_.begin(), lengths_.end(), std::size_t{0})).data();
    for (std::size_t i = 0; i < count; name += lengths_[i++]) {
      const std::uint32_t key = ids_[i];
      const bool known = key < known_.size() && known_[key] != kUnknown;
      ids_[i] = known ? known_[key] : learn(key, {name, lengths_[i]});
    }
    return ids_;
  }

  const std::shared_ptr<const SourceNames>& names() const { return names_; }

 private:
  static constexpr SourceId kUnknown = std::numeric_limits<SourceId>::max();

  SourceId learn(std::uint32_t key, std::string_view name) {
    const SourceId id = interner_.intern(checked_name(name));
    // A wild key must not make the table huge.
    if (key < 4 * std::size_t{names_->size()} + kMaxFrameReadings) {
      if (key >= known_.size()) known_.resize(key + 1, kUnknown);
      known_[key] = id;
    }
    return id;
  }

  SourceInterner interner_;
  std::shared_ptr<const SourceNames> names_;
  std::uint64_t table_ = 0;
  std::vector<SourceId> known_;  // By the sender's key.
  std::vector<SourceId> ids_;
  std::vector<std::uint32_t> lengths_;
};

// `column` may be `places` itself.
template <typename Entry>
void look_up(const std::vector<std::uint32_t>& places, const std::vector<Entry>& table,
             std::vector<Entry>& column) {
  column.resize(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= table.size()) FrameReader::require(false);
    column[i] = table[places[i]];
  }
}

void read_attributes(FrameReader& reader, std::uint32_t count, ReadingBatch& batch) {
  const std::uint32_t set_count = reader.take_size();
  FrameReader::require(set_count <= count);
  std::vector<ReadingBatch::Extent> sets(set_count);
  for (ReadingBatch::Extent& set : sets) {
    const std::string_view packed = reader.take_attributes().packed();
    set = {static_cast<std::uint32_t>(batch.packed_attributes.size()),
           static_cast<std::uint32_t>(packed.size())};
    batch.packed_attributes += packed;
  }
  std::vector<std::uint32_t> places;
  reader.take_integers(count, places);
  if (!batch.packed_attributes.empty()) look_up(places, sets, batch.attribute_extents);
}

ViewStep read_step(FrameReader& reader) {
  ViewStep step{reader.take<Time>(), reader.take<std::uint64_t>(),
                reader.take<std::uint8_t>() != 0};
  FrameReader::require(in_range(step.time));
  for (std::uint32_t rows = reader.take_size(); rows > 0; --rows) {
    const Row& row = step.set.emplace_back(Row{SharedText(checked_name(reader.take_text())),
                                               reader.take<double>(), reader.take<Time>(),
                                               Attributes(reader.take_attributes())});
    FrameReader::require(std::isfinite(row.value) && in_range_or_none(row.stamp));
  }
  for (std::uint32_t rows = reader.take_size(); rows > 0; --rows) {
    step.removed.emplace_back(checked_name(reader.take_text()));
  }
  reader.finish();
  return step;
}

class BinaryDecoder : public Decoder {
 public:
  explicit BinaryDecoder(DecoderContext& context) : output_(context.output) {}

  void read(std::string_view input, bool last) override {
    // Only a frame that lies across two inputs is copied.
    while (!buffer_.empty() && !input.empty()) {
      const std::size_t missing = std::min(wanted_ - buffer_.size(), input.size());
      buffer_ += input.substr(0, missing);
      input.remove_prefix(missing);
      buffer_.erase(0, read_frames(buffer_, false));
    }
    if (!input.empty()) buffer_ = input.substr(read_frames(input, false));
    if (last) read_frames(buffer_, true);
  }

 private:
  // Returns the number of bytes used, and sets `wanted_` to more than the number left.
  std::size_t read_frames(std::string_view bytes, bool last) {
    std::size_t used = 0;
    while (used < bytes.size()) {
      const std::size_t length = read_frame(bytes.substr(used), last);
      if (length == 0) break;
      used += length;
      offset_ += length;
    }
    return used;
  }

  std::size_t read_frame(std::string_view bytes, bool last) {
    wanted_ = kFrameHeaderBytes;
    if (bytes.size() < wanted_ && !last) return 0;
    if (bytes.size() < wanted_) {
      return skip(bytes, bytes.starts_with(kFrameMagic) ? "is cut short" : kNoFrame);
    }
    const auto header = read_frame_header(bytes);
    if (!header) return skip(bytes, kNoFrame);
    if (header->version != kBinaryVersion) {
      throw Error(Error::Kind::kInput,
                  "the input has version " + std::to_string(header->version) +
                      " of the binary format, and this gst-ldv reads version " +
                      std::to_string(kBinaryVersion) + ". Upgrade it, or send JSON.");
    }
    if (header->length > kMaxDocumentBytes) return skip(bytes, document_too_large().what());
    wanted_ += header->length;
    if (bytes.size() < wanted_) return last ? skip(bytes, "is cut short") : 0;

    const std::string_view payload = bytes.substr(kFrameHeaderBytes, header->length);
    // It may have been cut short, so the next one is looked for inside it.
    if (frame_checksum(payload) != header->checksum) return skip(bytes, "is damaged");
    lost_ = 0;
    try {
      read_payload(header->type, FrameReader(payload));
    } catch (const DocumentError& error) {
      reject(error.what());
    }
    return wanted_;
  }

  void read_payload(FrameType type, FrameReader reader) {
    if (type == FrameType::kReadings) return output_.add(read_readings(reader));
    if (type == FrameType::kViewStep) return output_.add(read_step(reader));
    const auto time = reader.take<Time>();
    FrameReader::require(type == FrameType::kViewProgress && in_range(time));
    output_.advance(time);
  }

  ReadingBatch read_readings(FrameReader& reader) {
    const std::uint32_t count = reader.take_size();
    FrameReader::require(count > 0);
    if (count > kMaxFrameReadings) throw more_than(kMaxFrameReadings, "readings in one frame");
    ReadingBatch batch;
    const std::vector<SourceId>& ids = sources_.read(reader);
    batch.names = sources_.names();
    reader.take_integers(count, batch.sources);
    look_up(batch.sources, ids, batch.sources);
    reader.take_numbers(count, batch.values);
    reader.take_integers(count, batch.times);
    FrameReader::require(
        std::ranges::all_of(batch.times, [](Time time) { return in_range_or_none(time); }));
    reader.take_integers(count, batch.seqs);
    if (std::ranges::all_of(batch.seqs, [](auto seq) { return seq == kNoSeq; })) batch.seqs = {};
    read_attributes(reader, count, batch);
    reader.finish();
    return batch;
  }

  // Up to where a frame may start. One stretch of damage is reported once.
  std::size_t skip(std::string_view bytes, const std::string& reason) {
    if (lost_ == 0) reject(reason);
    const std::size_t length = std::min(bytes.find(kFrameMagic[0], 1), bytes.size());
    lost_ += length;
    if (lost_ > 2 * kMaxDocumentBytes) {
      throw Error(Error::Kind::kInput, "the input " + std::string(kNoFrame) + ".");
    }
    return length;
  }

  void reject(const std::string& reason) {
    output_.reject("bad-frame", "the data at byte " + std::to_string(offset_) + " " + reason + ".");
  }

  static constexpr const char* kNoFrame =
      "is neither text nor a frame of ldvenc's binary format. Unpack a compressed file, and save "
      "a workbook as CSV";

  Output& output_;
  SourceTranslator sources_;
  std::string buffer_;
  std::size_t wanted_ = 0;
  std::uint64_t offset_ = 0;
  std::size_t lost_ = 0;
};

}  // namespace

// A receiver that joins late starts within a frame, so anything that is not text may be this.
Likeness recognise_binary(std::string_view head) {
  constexpr std::string_view kMagicAsText = "‰LDV";
  const std::size_t first = head.find_first_not_of(" \t\r\n\x1E");
  if (first == std::string_view::npos) return Likeness::kTooEarly;
  if (std::string_view("{[<").find(head[first]) != std::string_view::npos) return Likeness::kNo;
  const std::size_t end = head.find_first_of("\r\n", first);
  if (head.starts_with(kMagicAsText) || has_control_character(head.substr(first, end - first))) {
    return Likeness::kYes;
  }
  return end == std::string_view::npos ? Likeness::kTooEarly : Likeness::kNo;
}

std::unique_ptr<Decoder> make_binary_decoder(DecoderContext& context) {
  return std::make_unique<BinaryDecoder>(context);
}

}  // namespace ldv::format
