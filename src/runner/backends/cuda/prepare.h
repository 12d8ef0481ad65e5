#pragma once

/* Putting a configuration's parameters into CUDA and PTX source. Free each result. */

#include "protocol/job.h"

/* As kd_source_prepare_text(), with unroll factors usable in `#pragma unroll`. */
char *kd_cuda_prepare_source(const KdVariant *variant, const char *text, const char *label);
/* PTX has no preprocessor, so whole words that name a define are replaced. */
char *kd_cuda_prepare_ptx(const KdVariant *variant, const char *text);

/* Headers for NVRTC to take from memory, as a table from name to text. Some stand in for the C
 * library's. Others hide the defines from the toolkit headers, in `include`, that `source` uses.
 * A header that is in `folder` is left alone. */
GHashTable *kd_cuda_make_headers(const KdVariant *variant, const char *source, const char *folder,
                                 const char *include);
/* Whether those headers keep every parameter from the toolkit's. */
gboolean kd_cuda_hides_parameters(const KdVariant *variant, const char *source);
/* The macro that is defined while they do. */
#define KD_CUDA_SHIELDED "KDYNO_SHIELDED"
