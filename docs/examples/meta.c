// Prints the level that the last frame of a pipeline carries.
//
//   cc meta.c $(pkg-config --cflags --libs gst-ldv) -o meta
//   ./meta filesrc location=road.mp4 ! decodebin

#include <ldv/congestion.h>

static void print_level(GstElement* sink) {
  g_autoptr(GstSample) last = NULL;
  g_object_get(sink, "last-sample", &last, NULL);
  const GstStructure* reading =
      last ? ldv_buffer_get_congestion(gst_sample_get_buffer(last)) : NULL;
  const gchar* level = reading ? gst_structure_get_string(reading, "level") : NULL;
  g_print("%s\n", level ? level : "unknown");
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autofree gchar* source = g_strjoinv(" ", argv + 1);
  g_autofree gchar* line = g_strconcat(source, " ! ldvcongestion ! fakesink name=sink", NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(line, &error);
  if (error == NULL) {
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, NULL);
    if (error == NULL) print_level(sink);
    gst_element_set_state(pipeline, GST_STATE_NULL);
  }
  if (error != NULL) g_printerr("%s\n", error->message);
  return error != NULL;
}
