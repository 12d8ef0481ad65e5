#include "base/error.h"

G_DEFINE_QUARK(kd_error, kd_error)
