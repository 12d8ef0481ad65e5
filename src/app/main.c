#include <signal.h>

#include "app/application.h"
#include "base/locale.h"

int main(int argc, char **argv) {
  gtk_disable_setlocale();
  kd_locale_init();
  /* A runner that dies must show up as a failed write. */
  signal(SIGPIPE, SIG_IGN);

  g_autoptr(GApplication) application = kd_application_new();
  return g_application_run(application, argc, argv);
}
