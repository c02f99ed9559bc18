#include "cluster/payloads.h"

#include <utility>

#include "cluster/keys.h"
#include "core/error.h"
#include "format/binary/binary_frame.h"
#include "format/formats.h"

namespace ldv::cluster {

Packer::Packer(std::size_t largest) : largest_(largest), encoder_(format::make_binary_encoder()) {}

void Packer::pack(const ReadingBatch& batch, const Deliver& deliver) {
  if (batch.size() == 0) return;
  std::string frames;
  encoder_->write(batch, frames);
  encoder_->flush(frames);
  if (frames.size() <= largest_ || batch.size() == 1)
    return deliver(std::move(frames), batch.size());
  const std::size_t half = batch.size() / 2;
  pack(select(batch, [&](std::size_t i) { return i < half; }), deliver);
  pack(select(batch, [&](std::size_t i) { return i >= half; }), deliver);
}

Unpacker::Unpacker(Tally& tally)
    : frames_({.format = format::format_named("binary")}, true, tally, receiver()),
      documents_({}, true, tally, receiver()) {}

format::Receiver Unpacker::receiver() {
  return {
      .on_readings = [this](ReadingBatch batch) { batches_.push_back(std::move(batch)); },
      .on_view = [](const ViewBatch&) { throw Error(Error::Kind::kInput, "it holds a view."); }};
}

std::vector<ReadingBatch> Unpacker::unpack(std::string_view payload) {
  batches_.clear();
  if (payload.starts_with(format::kFrameMagic)) {
    frames_.read(payload);
  } else {
    documents_.read_document(payload);
  }
  return std::exchange(batches_, {});
}

}  // namespace ldv::cluster
