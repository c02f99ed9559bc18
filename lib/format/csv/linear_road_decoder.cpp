#include <array>

#include "format/csv/linear_road_format.h"
#include "format/csv/whole_numbers.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

enum Column {
  kType,
  kSeconds,
  kVid,
  kSpeed,
  kXway,
  kLane,
  kDir,
  kSeg,
  kPos,
  kQid,
  kDay = 14,
  kCount
};

class LinearRoadDecoder : public Decoder {
 public:
  explicit LinearRoadDecoder(DecoderContext& context) : output_(context.output) {}

  void read(std::string_view input, bool last) override {
    for (std::size_t end = 0; (end = input.find('\n')) != std::string_view::npos;) {
      read_line(begun_.empty() ? input.substr(0, end) : begun_.append(input, 0, end));
      begun_.clear();
      input.remove_prefix(end + 1);
    }
    begun_ += input;
    if (begun_.size() > kMaxLineBytes) {
      throw Error(Error::Kind::kLimit, at_line(line_ + 1) + " is longer than the limit of " +
                                           in_mebibytes(kMaxLineBytes) + ". Is it Linear Road?");
    }
    if (last) read_line(begun_);
  }

 private:
  void read_line(std::string_view line) {
    ++line_;
    if (!read_whole_numbers(line, cells_)) {
      if (line.find_first_not_of(" \t\r,;") != std::string_view::npos)
        reject("is not Linear Road's 15 whole numbers: " + excerpt(line));
      return;
    }
    attributes_.clear();
    if (!describe()) return reject("has the type " + number(kType) + ", not 0, 2, 3 or 4");
    add("vid", kVid);
    const std::string source = number(kXway);
    Reading reading{.source = source, .attributes = attributes_.view()};
    if (cells_[kType] == 0) reading.value = cells_[kSpeed];
    output_.add(reading, WrittenTime::certain(cells_[kSeconds] * kSecond));
  }

  bool describe() {
    switch (cells_[kType]) {
      case 0:
        attributes_.add("topic", kPositionTopic);
        add("lane", kLane);
        add("dir", kDir);
        add("seg", kSeg);
        add("pos", kPos);
        return true;
      case 2:
        attributes_.add("topic", kBalanceQuestion);
        break;
      case 3:
        attributes_.add("topic", kExpenditureQuestion);
        add("day", kDay);
        break;
      case 4:
        attributes_.add("topic", kTravelQuestion);
        break;
      default:
        return false;
    }
    add("qid", kQid);
    return true;
  }

  void add(std::string_view name, Column column) {
    attributes_.add(name, static_cast<double>(cells_[column]));
  }
  std::string number(Column column) const { return std::to_string(cells_[column]); }
  void reject(const std::string& reason) {
    output_.reject("bad-line", at_line(line_) + ' ' + reason + '.');
  }

  Output& output_;
  std::string begun_;  // A line that the last input ended in.
  std::uint64_t line_ = 0;
  std::array<std::int32_t, kCount> cells_{};
  AttributesBuilder attributes_;
};

}  // namespace

std::unique_ptr<Decoder> make_linear_road_decoder(DecoderContext& context) {
  return std::make_unique<LinearRoadDecoder>(context);
}

}  // namespace ldv::format
