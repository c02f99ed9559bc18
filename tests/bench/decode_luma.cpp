// The limit for stills: reads JPEG files and decodes their luma at a fraction, and nothing else.
// Usage: decode-luma DENOMINATOR FILE...

#include <cstdio>  // Before libjpeg's header, which needs it.
#include <string>
#include <vector>

extern "C" {
#include <jpeglib.h>
}

int main(int argc, char** argv) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&decoder);
  std::vector<JSAMPLE> bytes(1 << 24);
  std::vector<JSAMPLE> row(JPEG_MAX_DIMENSION);
  for (int i = 2; i < argc; ++i) {
    std::FILE* file = std::fopen(argv[i], "rb");
    if (file == nullptr) return std::perror(argv[i]), 1;
    jpeg_mem_src(&decoder, bytes.data(), std::fread(bytes.data(), 1, bytes.size(), file));
    std::fclose(file);
    jpeg_read_header(&decoder, TRUE);
    decoder.out_color_space = JCS_GRAYSCALE;
    decoder.scale_denom = std::stoul(argv[1]);
    jpeg_start_decompress(&decoder);
    JSAMPROW rows = row.data();
    while (decoder.output_scanline < decoder.output_height) jpeg_read_scanlines(&decoder, &rows, 1);
    jpeg_finish_decompress(&decoder);
  }
  jpeg_destroy_decompress(&decoder);
}
