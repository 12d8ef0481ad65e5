#include <adwaita.h>
#include <signal.h>

#include "base/locale.h"
#include "config.h"

static void show_window(GtkApplication *application) {
  gtk_window_present(GTK_WINDOW(adw_application_window_new(application)));
}

int main(int argc, char **argv) {
  gtk_disable_setlocale();
  kd_locale_init();
  signal(SIGPIPE, SIG_IGN);

  g_autoptr(AdwApplication) application =
      adw_application_new(KD_APPLICATION_ID, G_APPLICATION_DEFAULT_FLAGS);
  g_signal_connect(application, "activate", G_CALLBACK(show_window), NULL);
  return g_application_run(G_APPLICATION(application), argc, argv);
}
