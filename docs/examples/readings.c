// Pushes readings, and gets the ranking and the alerts back as structures.
//
//   cc readings.c $(pkg-config --cflags --libs gstreamer-1.0) -o readings && ./readings

#include <gst/gst.h>

static const char* const kPipeline =
    "ldvappsrc name=in is-live=false ! ldvwindow ! ldvf1 op=current ! tee name=t"
    " t. ! queue ! ldvf2 op=top:1 ! ldvnotifysink post-messages=true location=/dev/null"
    " t. ! queue ! ldvalert above=30 for=60 post-messages=true ! fakesink";

static void push(GstElement* in, const char* source, gdouble time, gdouble value) {
  GstFlowReturn flow = GST_FLOW_OK;
  GstStructure* reading =
      gst_structure_new("reading", "source", G_TYPE_STRING, source, "time", G_TYPE_DOUBLE, time,
                        "value", G_TYPE_DOUBLE, value, NULL);
  g_signal_emit_by_name(in, "push-reading", reading, &flow);
  gst_structure_free(reading);
}

static void print_view(const GstStructure* view) {
  const GValue* rows = gst_structure_get_value(view, "set");
  for (guint i = 0; i < gst_value_array_get_size(rows); ++i) {
    const GstStructure* row = gst_value_get_structure(gst_value_array_get_value(rows, i));
    gdouble value = 0;
    gst_structure_get_double(row, "value", &value);
    g_print("warmest: %s, %g\n", gst_structure_get_string(row, "source"), value);
  }
}

static void print_alert(const GstStructure* alert) {
  gdouble since = 0;
  gst_structure_get_double(alert, "since", &since);
  g_print("%s: %s, since %g s\n", gst_structure_get_string(alert, "state"),
          gst_structure_get_string(alert, "source"), since);
}

// Returns the error that ended the stream, if one did.
static GError* follow(GstBus* bus) {
  GError* error = NULL;
  for (gboolean ended = FALSE; !ended;) {
    GstMessage* message = gst_bus_timed_pop_filtered(
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (gst_message_has_name(message, "ldv-view")) print_view(gst_message_get_structure(message));
    if (gst_message_has_name(message, "ldv-alert")) print_alert(gst_message_get_structure(message));
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
      gst_message_parse_error(message, &error, NULL);
    ended = GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT;
    gst_message_unref(message);
  }
  return error;
}

static GError* run(void) {
  GError* error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(kPipeline, &error);
  if (error != NULL) return error;

  g_autoptr(GstElement) in = gst_bin_get_by_name(GST_BIN(pipeline), "in");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  push(in, "porch", 0, 21.5);
  push(in, "attic", 30, 35);
  push(in, "attic", 70, 35);
  push(in, "porch", 100, 22);
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(in, "end-of-stream", &flow);
  error = follow(GST_ELEMENT_BUS(pipeline));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return error;
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = run();
  if (error == NULL) return 0;
  g_printerr("%s\n", error->message);
  return 1;
}
