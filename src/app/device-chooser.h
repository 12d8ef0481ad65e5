#pragma once

#include <adwaita.h>

#include "app/document.h"

/* A button that names the device that Tune will use, and offers the others that run the project's
 * language. */
#define KD_TYPE_DEVICE_CHOOSER (kd_device_chooser_get_type())
G_DECLARE_FINAL_TYPE(KdDeviceChooser, kd_device_chooser, KD, DEVICE_CHOOSER, AdwBin)

/* `document` may be NULL. The first document starts the search for devices. */
void kd_device_chooser_set_document(KdDeviceChooser *chooser, KdDocument *document);
/* The id of the device that the user picked, or NULL to leave the choice to the project. */
const char *kd_device_chooser_get_picked(KdDeviceChooser *chooser);
