#pragma once

#include <adwaita.h>

GApplication *kd_application_new(void);
