// Plays a video with the congestion drawn on it, and prints each reading.
//
//   cc player.c $(pkg-config --cflags --libs gstreamer-1.0) -o player && ./player road.mp4

#include <gst/gst.h>

static void print_reading(const GstStructure* reading) {
  gdouble time = 0;
  gdouble value = 0;
  gst_structure_get_double(reading, "time", &time);
  if (gst_structure_get_double(reading, "value", &value)) {
    g_print("%.1f s: %s (%.2f)\n", time, gst_structure_get_string(reading, "level"), value);
  } else {
    g_print("%.1f s: %s\n", time, gst_structure_get_string(reading, "detail"));
  }
}

// Returns the error that ended the playing, or NULL at the end of the video.
static GError* follow(GstBus* bus) {
  GError* error = NULL;
  for (gboolean ended = FALSE; !ended;) {
    GstMessage* message = gst_bus_timed_pop_filtered(
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (gst_message_has_name(message, "ldv-congestion")) {
      print_reading(gst_message_get_structure(message));
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message, &error, NULL);
    }
    ended = GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT;
    gst_message_unref(message);
  }
  return error;
}

static GError* play(const char* file) {
  GError* error = NULL;
  GstElement* filter = gst_parse_bin_from_description("ldvcongestion ! ldvoverlay", TRUE, &error);
  if (error != NULL) return error;

  GstElement* player = gst_element_factory_make("playbin", NULL);
  g_autofree gchar* uri = gst_filename_to_uri(file, NULL);
  g_object_set(player, "uri", uri, "video-filter", filter, NULL);
  gst_element_set_state(player, GST_STATE_PLAYING);
  error = follow(GST_ELEMENT_BUS(player));
  gst_element_set_state(player, GST_STATE_NULL);
  gst_object_unref(player);
  return error;
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 2) {
    g_printerr("Usage: player FILE\n");
    return 2;
  }
  g_autoptr(GError) error = play(argv[1]);
  if (error == NULL) return 0;
  g_printerr("%s\n", error->message);
  return 1;
}
