#pragma once

/* The keys that say where a kernel's code comes from. The job gets labels, not yet names. */

#include "project/files.h"
#include "protocol/job.h"

/* Alternatives of a regular expression, in any letter case. */
#define KD_FORTRAN_EXTENSIONS "f|for|f77|f90|f95|f03|f08"

/* Reads KernelFile, SourceFiles, Compiler and Generator, and adds the commands that they name to
 * `commands`. Returns the kernel's file, or NULL after an error or if it is generated. */
const KdFile *kd_sources_read(KdNode kernel, KdJob *job, KdFiles *files, GPtrArray *commands);
/* Reads a list of words, or a string to split, into `words`, and adds it to `commands`. */
gboolean kd_sources_read_command(KdNode node, GPtrArray *words, KdFiles *files,
                                 GPtrArray *commands);
/* Turns all the job's labels into the names that the runner knows, once all files are added. */
void kd_sources_lay_out(KdJob *job, const KdFiles *files);
