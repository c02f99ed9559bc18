// Readings as the payloads of messages, in our binary format.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/encoder.h"
#include "format/parser.h"

namespace ldv::cluster {

class Packer {
 public:
  using Deliver = std::function<void(std::string frames, std::size_t readings)>;

  explicit Packer(std::size_t largest);
  // In order, and in pieces of up to `largest` bytes. A single reading may be larger.
  void pack(const ReadingBatch& batch, const Deliver& deliver);

 private:
  std::size_t largest_;
  std::unique_ptr<format::Encoder> encoder_;
};

class Unpacker {
 public:
  explicit Unpacker(Tally& tally);
  // Also of the JSON or CSV that another program has published. Throws if nothing can be read.
  std::vector<ReadingBatch> unpack(std::string_view payload);

 private:
  format::Receiver receiver();

  std::vector<ReadingBatch> batches_;
  format::Parser frames_;
  format::Parser documents_;
};

}  // namespace ldv::cluster
