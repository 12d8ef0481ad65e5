/* Finds the installed files from where the running program is, so that an installation works under
 * any prefix and can be moved. */
#pragma once

/* This key file exists only within a Flatpak's sandbox. */
#define KD_FLATPAK_INFO "/.flatpak-info"

/* The absolute form of a path that is relative to the program's folder. Free it. */
char *kd_installation_locate(const char *relative_path);
