#pragma once

/* The readers of each language. They add a KdSignature to `found` for each declaration, or only for
 * those of the function `wanted` if that is not NULL. */

#include "signature/signature.h"

void kd_declarations_read(const KdSignatureSource *source, const char *wanted, GPtrArray *found);
void kd_ptx_read(const KdSignatureSource *source, const char *wanted, GPtrArray *found);
void kd_fortran_read(const KdSignatureSource *source, const char *wanted, GPtrArray *found);

/* Adds a certain definition of a kernel with no parameters, for the caller to amend. */
KdSignature *kd_signatures_add(GPtrArray *found, const char *name, guint text, guint line);
