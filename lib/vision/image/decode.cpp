#include "vision/image/decode.h"

#include <png.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csetjmp>
#include <cstdio>
#include <string>
#include <string_view>

// These need <cstdio> before them, and come in this order.
#include <jpeglib.h>
// (Keeps clang-format from sorting the two.)
#include <jerror.h>

#include "core/picture_type.h"
#include "vision/image/grid.h"

namespace ldv::vision {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::uint64_t kMaxSide = 16384;
constexpr std::uint64_t kMaxPixels = 50'000'000;
constexpr int kMaxScans = 100;  // Encoders write about ten; each costs a pass over the picture.

Fault corrupt(std::string detail) { return {Status::kCorrupt, std::move(detail)}; }

std::optional<Fault> check_size(std::uint64_t width, std::uint64_t height) {
  if (width <= kMaxSide && height <= kMaxSide && width * height <= kMaxPixels) return std::nullopt;
  return corrupt("the picture's header claims " + std::to_string(width) + " x " +
                 std::to_string(height) + " pixels, which is too large");
}

// libjpeg reports an error by a call that must not return, so each step that can fail has a
// setjmp and no local with a destructor.
class JpegReader {
 public:
  explicit JpegReader(Bytes bytes) : bytes_(bytes) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = give_up;
    errors_.emit_message = weigh_warning;
    progress_.progress_monitor = limit_scans;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  JpegReader(JpegReader&&) = delete;
  JpegReader& operator=(JpegReader&&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  std::optional<Fault> read(LumaPlane& luma) {
    if (!read_header()) return failure();
    if (auto fault = check_size(info_.image_width, info_.image_height)) return fault;
    if (!read_pixels(luma)) return failure();
    return std::nullopt;
  }

  std::pair<int, int> size() {
    if (!read_header()) return {};
    return {info_.image_width, info_.image_height};
  }

 private:
  static JpegReader& of(j_common_ptr info) { return *static_cast<JpegReader*>(info->client_data); }

  [[noreturn]] static void give_up(j_common_ptr info) { std::longjmp(of(info).escape_, 1); }

  static void weigh_warning(j_common_ptr info, int /*level*/) {
    JpegReader& reader = of(info);
    switch (info->err->msg_code) {
      case JWRN_JPEG_EOF:
        // A plain JPEG may lack only its end marker: if it lacks data, another warning follows.
        reader.ran_out_ = true;
        if (reader.info_.progressive_mode != 0 || reader.info_.arith_code != 0) give_up(info);
        break;
      case JWRN_HIT_MARKER:
      case JWRN_MUST_RESYNC:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
        give_up(info);
      default:
        break;
    }
  }

  static void limit_scans(j_common_ptr info) {
    if (of(info).info_.input_scan_number > kMaxScans) give_up(info);
  }

  bool read_header() {
    if (setjmp(escape_) != 0) return false;
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, bytes_.data(), bytes_.size());
    jpeg_read_header(&info_, TRUE);
    return true;
  }

  void choose_scale() {
    info_.scale_num = 1;
    info_.scale_denom = 8;
    while (info_.scale_denom > 1 && (info_.image_width < kFineWidth * info_.scale_denom ||
                                     info_.image_height < kFineHeight * info_.scale_denom)) {
      info_.scale_denom /= 2;
    }
  }

  bool read_pixels(LumaPlane& luma) {
    if (setjmp(escape_) != 0) return false;
    info_.out_color_space = JCS_GRAYSCALE;
    choose_scale();
    jpeg_start_decompress(&info_);
    luma.resize(static_cast<int>(info_.output_width), static_cast<int>(info_.output_height));
    while (info_.output_scanline < info_.output_height) {
      JSAMPROW row = luma.row(static_cast<int>(info_.output_scanline));
      jpeg_read_scanlines(&info_, &row, 1);
    }
    return true;
  }

  Fault failure() {
    if (ran_out_ || errors_.msg_code == JWRN_HIT_MARKER) {
      return corrupt("the JPEG picture is cut short, at " + std::to_string(bytes_.size()) +
                     " bytes");
    }
    if (info_.input_scan_number > kMaxScans) return corrupt("the JPEG picture has too many scans");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    return corrupt(std::string("the JPEG picture cannot be decoded: ") + message.data());
  }

  Bytes bytes_;
  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
  bool ran_out_ = false;
};

std::optional<Fault> decode_png(Bytes bytes, LumaPlane& luma) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0) {
    if (auto fault = check_size(image.width, image.height)) {
      png_image_free(&image);
      return fault;
    }
    image.format = PNG_FORMAT_GRAY;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    luma.resize(static_cast<int>(image.width), static_cast<int>(image.height));
    const png_color black{};
    if (png_image_finish_read(&image, &black, luma.row(0), 0, nullptr) != 0) return std::nullopt;
  }
  return corrupt(std::string("the PNG picture is cut short or damaged: ") + &image.message[0]);
}

std::optional<Fault> decode_webp(Bytes bytes, LumaPlane& luma) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(bytes.data(), bytes.size(), &features) != VP8_STATUS_OK) {
    return corrupt("the WebP picture's header is damaged");
  }
  if (features.has_animation != 0) return corrupt("the WebP picture is animated, not a still");
  const int width = features.width;
  const int height = features.height;
  if (auto fault = check_size(static_cast<unsigned>(width), static_cast<unsigned>(height))) {
    return fault;
  }
  // The chroma, which is not wanted, goes into spare rows below the luma.
  const int chroma_width = (width + 1) / 2;
  const std::size_t chroma_size = index_of(0, (height + 1) / 2, chroma_width);
  const std::size_t size = index_of(0, height, width);
  luma.resize(width, height + (height + 1) / 2);
  if (WebPDecodeYUVInto(bytes.data(), bytes.size(), luma.row(0), size, width, luma.row(height),
                        chroma_size, chroma_width, luma.row(height), chroma_size,
                        chroma_width) == nullptr) {
    return corrupt("the WebP picture is cut short or damaged");
  }
  luma.resize(width, height);
  for (std::uint8_t& pixel : std::span(luma.row(0), size)) {  // From video range to full range.
    pixel = static_cast<std::uint8_t>(std::clamp(((pixel - 16) * 298 + 128) / 256, 0, 255));
  }
  return std::nullopt;
}

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string describe(std::string_view bytes) {
  if (bytes.empty()) return "nothing";
  if (bytes.starts_with("<?xml")) return "an XML document";
  if (bytes.starts_with('<')) return "an HTML page or XML document";
  if (bytes.starts_with('{') || bytes.starts_with('[')) return "a JSON document";
  if (picture_type(bytes) == PictureType::kGif) return "a GIF picture";
  return std::to_string(bytes.size()) + " bytes of something else";
}

}  // namespace

std::pair<int, int> jpeg_size(Bytes bytes) { return JpegReader(bytes).size(); }

std::optional<Fault> decode_luma(Bytes bytes, LumaPlane& luma) {
  // Scripts that serve pictures often print a byte-order mark or a blank line first.
  if (as_text(bytes).starts_with("\xEF\xBB\xBF")) bytes = bytes.subspan(3);
  while (!bytes.empty() && std::isspace(bytes.front()) != 0) bytes = bytes.subspan(1);

  const PictureType type = picture_type(as_text(bytes));
  if (type == PictureType::kJpeg) return JpegReader(bytes).read(luma);
  if (type == PictureType::kPng) return decode_png(bytes, luma);
  if (type == PictureType::kWebp) return decode_webp(bytes, luma);
  return corrupt("expected a JPEG, PNG or WebP picture, but got " + describe(as_text(bytes)));
}

}  // namespace ldv::vision
