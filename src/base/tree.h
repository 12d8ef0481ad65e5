#pragma once

/* Removes a file, or a folder and all in it, as far as it can. It follows no link. */
void kd_tree_remove(const char *path);
