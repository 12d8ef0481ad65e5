#include "base/locale.h"

#include <libintl.h>
#include <locale.h>

#include "config.h"

void kd_locale_init(void) {
  setlocale(LC_ALL, "");
  setlocale(LC_NUMERIC, "C");
  bindtextdomain(GETTEXT_PACKAGE, KD_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}
