#include "base/locale.h"

#include <libintl.h>

#include "base/installation.h"
#include "config.h"

void kd_locale_init(void) {
  setlocale(LC_ALL, "");
  setlocale(LC_NUMERIC, "C");
  g_autofree char *installed = kd_installation_locate(KD_BIN_TO_LOCALEDIR);
  const char *uninstalled = g_getenv("KDYNO_LOCALEDIR");
  bindtextdomain(GETTEXT_PACKAGE, uninstalled ? uninstalled : installed);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

KdEnglish kd_english_begin(void) {
  /* glibc has this locale built in: nothing is allocated, and it cannot fail. */
  return (KdEnglish){uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))};
}

void kd_english_end(KdEnglish *english) {
  freelocale(uselocale(english->previous));
}
